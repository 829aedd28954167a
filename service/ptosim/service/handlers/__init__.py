"""One function for each method. Its name, annotations and docstring are the method's."""

from ptosim.engine.imports import defer

defer(
    __name__,
    "arrays",
    "checks",
    "execution",
    "fetched",
    "programs",
    "reference",
    "sessions",
    "tiles",
)
