"""SyntaxGym test suites: reading them, and scoring a neural model on them."""
