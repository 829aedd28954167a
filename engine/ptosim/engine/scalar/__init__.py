"""Scalar instructions and blocks: their entries, and the loop that runs them."""
