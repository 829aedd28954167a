"""`python -m protogen` writes the .proto files and their stubs. It is not shipped."""
