"""Assembly text, and the reference of operations and rules."""

from difflib import get_close_matches

from ptosim.engine import asm
from ptosim.engine.bundle.operation import Operation
from ptosim.engine.isa.words import Word
from ptosim.engine.revisions import DEFAULT
from ptosim.engine.state.fault import Rule
from ptosim.schema.common import Empty
from ptosim.schema.reference import (
    AssembleRequest,
    DisassembleRequest,
    GetRuleRequest,
    Listing,
    MachineCode,
    OperandInfo,
    OperationInfo,
    OperationList,
    RuleInfo,
    RuleList,
)
from ptosim.service.examples import examples
from ptosim.service.lab.context import Context
from ptosim.service.wire.errors import Reason, ServiceError
from ptosim.service.wire.programs import one_of, parse_words, split_code


def assemble(call: Context, request: AssembleRequest) -> MachineCode:
    """Turn assembly text into machine words."""
    words = asm.assemble(request.assembly, DEFAULT)
    call.limits.require("max_commands", len(words))
    return MachineCode(commands=list(map(str, words)))


def disassemble(call: Context, request: DisassembleRequest) -> Listing:
    """Turn machine words into assembly text."""
    one_of(request, "commands", "code")
    if request.code is None:
        words = parse_words(call, request.commands or [], Word.parse)
    else:
        words = split_code(call, request.code)
    return Listing(assembly=asm.disassemble(words, DEFAULT, asm.Dialect[request.dialect]))


def list_operations(call: Context, request: Empty) -> OperationList:
    """List the tile operations."""
    return OperationList(
        isa=DEFAULT.name, operations=list(map(_operation_info, DEFAULT.operations.values()))
    )


def list_rules(call: Context, request: Empty) -> RuleList:
    """List the rules that a fault can name."""
    return RuleList(rules=[_rule_info(rule) for rule in DEFAULT.rules.values()])


def get_rule(call: Context, request: GetRuleRequest) -> RuleInfo:
    """Explain one rule."""
    name = request.id[:100].lower()
    if name not in DEFAULT.rules:
        nearest = get_close_matches(name, DEFAULT.rules, 1)
        hint = f"did you mean {nearest[0]}?" if nearest else "`ptosim explain` lists them"
        raise ServiceError(Reason.RULE_NOT_FOUND, f"there is no rule {name!r}; {hint}", "id")
    return _rule_info(DEFAULT.rules[name])


def _operation_info(operation: Operation) -> OperationInfo:
    return OperationInfo(
        name=operation.name,
        family=operation.family.name,
        selector=operation.selector,
        engine=operation.engine,
        summary=operation.summary,
        operands=[OperandInfo(name=name, role=role) for name, role in operation.operands.items()],
        data_types=list(map(str, operation.types)),
        layouts=list(map(str, operation.layouts)),
        attributes=list(operation.attributes),
        rules=[rule.id for rule in DEFAULT.rules_of(operation)],
    )


def _rule_info(rule: Rule) -> RuleInfo:
    return RuleInfo(
        id=rule.id,
        code=rule.code.name,
        sentence=rule.sentence,
        specification=rule.specification,
        example=examples().get(rule.id),
    )
