"""The built-in functions and logic, each written once, over whichever arithmetic is in use."""
