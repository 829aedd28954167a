"""How a value was made."""
