"""What a later revision of the ISA does to a program or a scenario."""

from ptosim.engine.imports import defer

defer(__name__, "handler")
