"""Which rules a bundle can break, read from its code so that no list can go stale."""

from collections.abc import Iterator
from functools import cache, partial
from types import CodeType, FunctionType, ModuleType

from ptosim.engine.bundle import schema
from ptosim.engine.bundle.operation import Operation
from ptosim.engine.run.machine import Machine
from ptosim.engine.state.fault import Rule

_PACKAGES_WITH_RULES = tuple(
    f"ptosim.engine.{name}" for name in ("bundle", "ops", "revisions", "run", "scalar", "state")
)
_INPUT_OF = {schema.FLAG: "flag0", schema.DIAGONAL: "diagonal"}
"""Every schema calls these checks, which pass over an operation that lacks the input."""


@cache
def general_rules() -> tuple[Rule, ...]:
    """The rules that the machine applies whatever the operation, by id."""
    return _reached(Machine)


@cache
def rules_of(operation: Operation) -> tuple[Rule, ...]:
    """The further rules that its schema and its operand checks can reach, by id.

    Variants share code, so one may list a rule that only its sibling breaks.
    """
    idle = [rule for rule, name in _INPUT_OF.items() if name not in operation.inputs]
    others = {*general_rules(), *idle}
    return tuple(r for r in _reached(operation.bundle, operation.prepare) if r not in others)


def _reached(*roots: object) -> tuple[Rule, ...]:
    reached: dict[int, object] = {}
    pending = list(roots)
    while pending:
        if id(value := pending.pop()) not in reached:
            reached[id(value)] = value
            pending.extend(_references(value))
    rules = {value.id: value for value in reached.values() if isinstance(value, Rule)}
    return tuple(rules[name] for name in sorted(rules))


def _references(value: object) -> Iterator[object]:
    match value:
        case partial():
            yield from (value.func, *value.args, *value.keywords.values())
        case tuple() | list():
            yield from value
        case dict():
            yield from value.values()
        case property():
            yield value.fget
        case FunctionType() if _ours(value.__module__):
            yield from (value.__defaults__, value.__kwdefaults__)
            yield from (cell.cell_contents for cell in value.__closure__ or ())
            names = set(_names(value.__code__))
            for name in names & value.__globals__.keys():
                yield from _global(value.__globals__[name], names)
        case type() if _ours(value.__module__):
            yield from (
                each
                for name, each in vars(value).items()
                if name == "__init__" or not name.startswith("__")
            )
        case _ if hasattr(value, "__wrapped__"):
            yield value.__wrapped__
        case _ if _ours(type(value).__module__) and not isinstance(value, Rule | Operation):
            yield type(value)
            yield from (getattr(value, name) for name in getattr(value, "__match_args__", ()))


def _global(value: object, names: set[str]) -> Iterator[object]:
    """A module stands for those of its attributes that the code names."""
    if not isinstance(value, ModuleType):
        yield value
    elif _ours(value.__name__):
        yield from (vars(value)[name] for name in names & vars(value).keys())


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)


def _ours(module: str | None) -> bool:
    return (module or "").startswith(_PACKAGES_WITH_RULES)
