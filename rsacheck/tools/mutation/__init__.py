"""Small changes to scenes, one at a time, and which of them the findings notice."""
