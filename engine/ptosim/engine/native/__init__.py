"""Machine code: when it is made, by whom, and where it is kept. Nothing here knows the ISA."""
