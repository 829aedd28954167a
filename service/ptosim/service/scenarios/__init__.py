"""Scenarios: reading their files, running them, and judging what came of it."""

from ptosim.engine.imports import defer

defer(__name__, "documents", "runs")
