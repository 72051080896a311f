"""Results to text. A user's own words stay text in every format."""
