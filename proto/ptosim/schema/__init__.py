"""Requests and replies. `make stubs` writes `ptosim/v1/*.proto` from them, comments included."""

from ptosim.engine.imports import defer

defer(__name__, "reference")
