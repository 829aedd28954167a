"""The calls that run a program again to say something of it: why, diff and trace."""
