"""What scenes and findings say, as plain data: nothing here reads a file or computes a value."""
