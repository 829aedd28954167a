"""What is wrong with a run that does not fault."""
