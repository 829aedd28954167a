"""What a later revision does to a program: found by reading, linting and running it under both."""
