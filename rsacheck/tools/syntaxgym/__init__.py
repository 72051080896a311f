"""SyntaxGym test suites: reading them, and scoring a language model on them."""
