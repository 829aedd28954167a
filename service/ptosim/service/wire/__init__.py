"""Engine values to and from the schema, within the service's limits."""

from ptosim.engine.imports import defer

defer(__name__, "debugging")
