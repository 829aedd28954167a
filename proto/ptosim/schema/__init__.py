"""Requests and replies. `make stubs` writes `ptosim/v1/*.proto` from them, comments included."""
