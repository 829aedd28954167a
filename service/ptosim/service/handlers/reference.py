"""Assembly text, and the reference of operations and rules."""

from ptosim.engine import asm, revisions
from ptosim.engine.bundle.operation import Operation
from ptosim.engine.diagnose.catalog import WARNINGS, WarningKind
from ptosim.engine.errors import InvalidInput
from ptosim.engine.isa.words import Word
from ptosim.engine.pace import paced
from ptosim.engine.prose import did_you_mean
from ptosim.engine.revisions import DEFAULT
from ptosim.engine.revisions.revision import Revision
from ptosim.engine.state.fault import Rule
from ptosim.schema.common import Empty
from ptosim.schema.reference import (
    AssembleRequest,
    ChangeInfo,
    DisassembleRequest,
    GetRevisionRequest,
    GetRuleRequest,
    GetWarningRequest,
    Listing,
    MachineCode,
    OperandInfo,
    OperationInfo,
    OperationList,
    RevisionInfo,
    RevisionList,
    RuleInfo,
    RuleList,
    WarningKindInfo,
    WarningKindList,
)
from ptosim.service.examples import examples, warning_examples
from ptosim.service.lab.context import Context
from ptosim.service.wire.errors import Reason, ServiceError
from ptosim.service.wire.programs import one_of, parse_words, split_code


def assemble(call: Context, request: AssembleRequest) -> MachineCode:
    """Turn assembly text into machine words."""
    words = asm.assemble(request.assembly, revisions.named(request.isa))
    call.limits.require("max_commands", len(words))
    return MachineCode(commands=list(map(str, paced(words))))


def disassemble(call: Context, request: DisassembleRequest) -> Listing:
    """Turn machine words into assembly text."""
    one_of(request, "commands", "code")
    if request.code is None:
        words = parse_words(call, request.commands or [], Word.parse)
    else:
        words = split_code(call, request.code)
    revision, dialect = revisions.named(request.isa), asm.Dialect[request.dialect]
    return Listing(assembly=asm.disassemble(words, revision, dialect))


def list_operations(call: Context, request: Empty) -> OperationList:
    """List the tile operations of the default revision."""
    return OperationList(isa=DEFAULT.name, operations=_operations(DEFAULT))


def list_rules(call: Context, request: Empty) -> RuleList:
    """List the rules that a fault can name in the default revision."""
    return RuleList(rules=list(map(_rule_info, DEFAULT.rules.values())))


def get_rule(call: Context, request: GetRuleRequest) -> RuleInfo:
    """Explain one rule."""
    name, known = request.id[:100].lower(), set[str]()
    for revision in map(revisions.named, [request.isa] if request.isa else revisions.NAMES):
        if name in revision.rules:
            return _rule_info(revision.rules[name])
        known.update(revision.rules)
    if name in WARNINGS:
        raise ServiceError(Reason.RULE_NOT_FOUND, f"{name} is a warning, not a rule", "id")
    hint = did_you_mean(name, [*known, *WARNINGS]) or "; `ptosim explain` lists them"
    where = f" in {request.isa}" if request.isa else ""
    raise ServiceError(Reason.RULE_NOT_FOUND, f"there is no rule {name!r}{where}{hint}", "id")


def list_warnings(call: Context, request: Empty) -> WarningKindList:
    """List the warnings that a run can give."""
    return WarningKindList(warnings=list(map(_warning_info, WARNINGS.values())))


def get_warning(call: Context, request: GetWarningRequest) -> WarningKindInfo:
    """Explain one warning."""
    if kind := WARNINGS.get(name := request.id[:100].lower()):
        return _warning_info(kind)
    hint = did_you_mean(name, WARNINGS) or "; `ptosim explain` lists them"
    raise ServiceError(Reason.RULE_NOT_FOUND, f"there is no warning {name!r}{hint}", "id")


def list_revisions(call: Context, request: Empty) -> RevisionList:
    """List the revisions of the ISA."""
    return RevisionList(
        revisions=list(revisions.NAMES), unimplemented=list(revisions.UNIMPLEMENTED)
    )


def get_revision(call: Context, request: GetRevisionRequest) -> RevisionInfo:
    """Give a revision's operations and rules, and the changes that led to it."""
    revision = revisions.named(request.isa)
    if request.since and revisions.NAMES.index(request.since) > revisions.NAMES.index(request.isa):
        raise InvalidInput("since", f"{request.since} is later than {request.isa}")
    since = request.since and revisions.named(request.since)
    steps = revision.changes_since(since) if since else revision.history()
    return RevisionInfo(
        isa=revision.name,
        changes=list(map(change_info, steps)),
        operations=_operations(revision),
        rules=list(map(_rule_info, revision.rules.values())),
    )


def change_info(after: Revision) -> ChangeInfo:
    """Of the last change that went into it."""
    change = after.changes[-1]
    return ChangeInfo(
        id=change.id,
        isa=after.name,
        sentence=change.sentence,
        remedy=change.remedy,
        silent=bool(change.silent),
        basis=change.basis.name,
        source=change.source,
        touches=sorted(change.touches),
    )


def _operations(revision: Revision) -> list[OperationInfo]:
    return [_operation_info(revision, each) for each in revision.operations.values()]


def _operation_info(revision: Revision, operation: Operation) -> OperationInfo:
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
        rules=[rule.id for rule in revision.rules_of(operation)],
        basis=revision.basis(operation.name).name,
        gaps=revision.gaps(operation.name),
    )


def _warning_info(kind: WarningKind) -> WarningKindInfo:
    return WarningKindInfo(**kind._asdict(), example=warning_examples().get(kind.id))


def _rule_info(rule: Rule) -> RuleInfo:
    return RuleInfo(
        id=rule.id,
        code=rule.code.name,
        sentence=rule.sentence,
        specification=rule.specification,
        example=examples().get(rule.id),
    )
