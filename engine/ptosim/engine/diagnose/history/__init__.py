"""A run that can be taken again from any point, and what happens in it."""
