"""Text to located syntax: YAML nodes and expression trees that know where they were written."""
