"""REST, gRPC, the server and its workers."""
