"""Data tables: a file to a tuple of records. What is ambiguous is refused."""
