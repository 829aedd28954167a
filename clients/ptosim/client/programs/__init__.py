"""What `ptosim exec` does around a run: its files, its processes and its reports."""

from ptosim.engine.imports import defer

defer(__name__, "tracing")
