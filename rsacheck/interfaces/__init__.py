"""The ways in: the command line, the Python interface and the pytest plugin."""
