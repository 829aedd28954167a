"""The BSTARTs of scalar blocks, in and out."""

from functools import partial

from ptosim.engine.asm import targets
from ptosim.engine.asm.source import Parser, Statement
from ptosim.engine.asm.spellings import Dialect, names
from ptosim.engine.asm.targets import Target, skip_annotation
from ptosim.engine.asm.tokens import Tokens, Vocabulary
from ptosim.engine.isa.command_forms import UNOFFICIAL_FORMS
from ptosim.engine.isa.commands import BlockStart, Transfer
from ptosim.engine.isa.forms import Field, Form
from ptosim.engine.isa.words import Word
from ptosim.engine.revisions.revision import Revision

_TRANSFERS = Vocabulary[Transfer]("FALL, DIRECT, COND, CALL, IND, ICALL or RET", names(Transfer))
_KINDS = {"": "STD", ".STD": "STD", ".FP": "FP", ".SYS": "SYS", ".AUX": "SYS"}
_LENGTHS = {"C.": 16, "": 32, "HL.": 16, "L.": 16}
"""The ISA has no BSTART of 48 or 64 bits. Compilers write them for the linker to shorten."""


def _offset(form: Form, name: str = "offset") -> Field:
    field = form.fields[name]
    assert isinstance(field, Field)
    return field


class Branches:
    def __init__(self, revision: Revision) -> None:
        self.revision = revision
        every = *revision.command_forms, *UNOFFICIAL_FORMS
        self.forms = [form for form in every if form.build is BlockStart]
        self.by_use: dict[tuple[str, Transfer], dict[int, Form]] = {}
        """By length. v5 gives `BSTART.STD COND` the form that names no kind and reaches further."""
        for form in sorted(self.forms, key=lambda form: (form.bits, not form.fixed["kind"])):
            if "return_offset" in form.fixed:
                use = form.fixed["kind"] or "STD", form.fixed["transfer"]
                self.by_use.setdefault(use, {})[form.bits] = form

    def syntax(self) -> dict[str, Parser]:
        return {
            f"{prefix}BSTART{suffix}": partial(self._start, prefix, kind)
            for prefix in _LENGTHS
            for suffix, kind in _KINDS.items()
        } | {
            f.mnemonic: partial(self._fused_call, f)
            for f in self.forms
            if "return_offset" in f.fields
        }

    def _start(self, prefix: str, kind: str, tokens: Tokens) -> Statement:
        at = tokens.at
        transfer = tokens.word(_TRANSFERS) if tokens.next else Transfer.FALL
        # A call is a DIRECT block that sets the return address.
        forms = self.by_use.get((kind, Transfer.DIRECT if transfer is Transfer.CALL else transfer))
        if not forms:
            raise tokens.refusal(f"a {kind} block cannot be {transfer}", at=at)
        long_enough = {bits: form for bits, form in forms.items() if bits >= _LENGTHS[prefix]}
        first, *_ = (forms := long_enough or forms).values()
        if "offset" not in first.fields:
            tokens.finish()
            return self._statement(first)
        tokens.accept(",")
        target = Target(tokens)
        elastic = len(forms) > 1 and (target.is_label or prefix != "C.")
        fields = {bits: _offset(form) for bits, form in forms.items() if elastic or form is first}
        bits, offset = target.choose(fields)
        start = self._statement(forms[bits], offset=offset)._replace(elastic=elastic)
        if transfer is Transfer.CALL and tokens.accept(","):
            return self._with_return(start, tokens)
        skip_annotation(tokens)
        tokens.finish()
        return start

    def _with_return(self, start: Statement, tokens: Tokens) -> Statement:
        """linx64 writes the setret of a call on the same line: `CALL, f, ra=label`."""
        tokens.expect("ra")
        tokens.expect("=")
        form = self.revision.instructions["setret"].form
        (name,) = form.fields
        _, code = Target(tokens, after=len(start.code)).choose({form.bits: _offset(form, name)})
        tokens.finish()
        commands, words, data, _ = self._statement(form, **{name: code})
        return Statement(
            start.commands + commands, start.words + words, start.code + data, start.elastic
        )

    def _fused_call(self, form: Form, tokens: Tokens) -> Statement:
        """`BSTART.CALL target, return, ->ra`, and ICALL without the target."""
        values = {}
        for name in form.fields:
            target = Target(tokens, after=2 if name == "return_offset" else 0)
            _, values[name] = target.choose({form.bits: _offset(form, name)})
            tokens.expect(",")
        tokens.expect("->")
        tokens.expect("ra")
        skip_annotation(tokens)
        tokens.finish()
        return self._statement(form, **values)

    def _statement(self, form: Form, **values: int) -> Statement:
        word = Word(form.encode(values), form.bits)
        return Statement((form.build(**form.fixed, **values),), (word,), bytes(word))


def show_start(start: BlockStart, dialect: Dialect, pc: int | None) -> str:
    operands = [targets.show(2 * start.offset, pc)] if target_of(start, 0) is not None else []
    if start.bits == 32 and start.transfer in (Transfer.CALL, Transfer.ICALL):
        returns = targets.show(2 * start.return_offset, None if pc is None else pc + 2)
        return f"BSTART.{start.transfer} {', '.join([*operands, returns, '->ra'])}"
    kind = start.kind or ("STD" if dialect is Dialect.v5 else "")
    transfer = [] if start.transfer is Transfer.FALL else [str(start.transfer)]
    mnemonic = "C.BSTART" if start.bits == 16 else "BSTART"
    if kind:
        mnemonic += f".{kind}"
    return f"{mnemonic} {', '.join(transfer + operands)}".rstrip()


def target_of(start: BlockStart, pc: int) -> int | None:
    branches = start.transfer in (Transfer.DIRECT, Transfer.COND, Transfer.CALL)
    return targets.address_of(pc, 2 * start.offset) if branches else None
