"""The models that travel. Each module here is a .proto file, and each model in it a message."""

from ptosim.schema import (
    bundles,
    checks,
    common,
    diagnosis,
    execution,
    places,
    programs,
    reference,
    runs,
    sessions,
    tiles,
    upgrades,
)
from ptosim.schema.fields import Model

MODULES = (
    bundles,
    checks,
    common,
    diagnosis,
    execution,
    places,
    programs,
    reference,
    runs,
    sessions,
    tiles,
    upgrades,
)

MODELS: dict[str, type[Model]] = {
    name: value
    for module in MODULES
    for name, value in vars(module).items()
    if isinstance(value, type) and issubclass(value, Model) and value.__module__ == module.__name__
}
