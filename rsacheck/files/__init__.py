"""Users' files to scenes and findings, and scenes back to YAML."""
