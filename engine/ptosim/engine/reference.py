"""Which rules a bundle can break."""

import sys
from functools import cache

from ptosim.engine.bundle.operation import Operation
from ptosim.engine.run import machine
from ptosim.engine.state.fault import Rule

_GENERAL = tuple(
    f"ptosim.engine.{name}"
    for name in ("bundle", "run", "revisions", "scalar", "state", "ops.entry")
)


@cache
def general_rules() -> tuple[Rule, ...]:
    """The rules that the machine applies whatever the operation, by id."""
    modules = [
        machine,
        *(m for n, m in sys.modules.items() if n.startswith(_GENERAL) and "schema" not in n),
    ]
    rules = {each for module in modules for each in vars(module).values() if isinstance(each, Rule)}
    return tuple(sorted(rules, key=lambda rule: rule.id))


def rules_of(operation: Operation) -> tuple[Rule, ...]:
    """The further rules that its entry declares, by id."""
    return tuple(sorted({*operation.rules} - {*general_rules()}, key=lambda rule: rule.id))
