"""What a Program works out for itself: tile types, headers and scratch registers."""
