"""A run that can be taken again from any point, and what happens in it."""

from ptosim.engine.imports import defer

defer(__name__, "events", "narration")
