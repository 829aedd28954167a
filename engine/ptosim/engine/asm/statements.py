"""From the text of one instruction to its commands, in the syntax of one revision."""

from collections.abc import Callable
from functools import lru_cache, partial

from ptosim.engine.asm.branches import Branches, target_of
from ptosim.engine.asm.commands import command_syntax
from ptosim.engine.asm.errors import Refusal
from ptosim.engine.asm.one_line import one_line_syntax
from ptosim.engine.asm.scalars import ScalarSyntax, read_scalar
from ptosim.engine.asm.source import Parser, Statement
from ptosim.engine.asm.templates import Values
from ptosim.engine.asm.tokens import Tokens, Vocabulary
from ptosim.engine.isa.commands import BlockStart, Command, ScalarInstruction
from ptosim.engine.isa.forms import Form
from ptosim.engine.isa.words import Word
from ptosim.engine.revisions.revision import Revision


class Syntax:
    def __init__(self, revision: Revision) -> None:
        self.known: dict[str, Statement] = {}
        """Statements that mean the same in any place of any text. Kernels repeat a few."""
        self.encode = revision.encodings.encode
        self.scalars = {name: ScalarSyntax(each) for name, each in revision.instructions.items()}
        self.mnemonics = Vocabulary[Parser](
            "an instruction",
            {
                form.mnemonic: partial(_reserved, form)
                for form in revision.command_forms
                if not form.operands
            }
            | {
                spelling: partial(self._scalar, each, values)
                for each in self.scalars.values()
                for spelling, values in each.spellings().items()
            }
            | Branches(revision).syntax()
            | {
                name: partial(self._command, read)
                for name, read in command_syntax(revision).items()
            }
            | {
                name: partial(self._bundle, read)
                for name, read in one_line_syntax(revision).items()
            },
        )

    def parse(self, tokens: Tokens) -> Statement:
        if tokens.next == "<" and tokens.peek(1) == "unknown":
            raise Refusal(0, "the disassembler did not know this word, and its code is not shown")
        return tokens.word(self.mnemonics)(tokens)

    def target(self, command: Command, pc: int) -> int | None:
        """The address that a command names."""
        if isinstance(command, ScalarInstruction):
            return self.scalars[command.mnemonic].target(command, pc)
        return target_of(command, pc) if isinstance(command, BlockStart) else None

    def _command(self, read: Callable[[Tokens], Command], tokens: Tokens) -> Statement:
        at = tokens.at
        command = read(tokens)
        tokens.finish()
        return self._encoded((command,), tokens, at)

    def _bundle(self, read: Callable[[Tokens], list[Command]], tokens: Tokens) -> Statement:
        at = tokens.at
        return self._encoded(tuple(read(tokens)), tokens, at)

    def _encoded(self, commands: tuple[Command, ...], tokens: Tokens, at: int) -> Statement:
        try:
            words = tuple(map(self.encode, commands))
        except ValueError as error:  # a limit that spans operands: only TMOV takes DTYPE_NONE
            raise tokens.refusal(str(error), at=at) from None
        return Statement(commands, words, b"".join(map(bytes, words)))

    def _scalar(self, syntax: ScalarSyntax, given: Values, tokens: Tokens) -> Statement:
        syntax, values, elastic = read_scalar(self.scalars, syntax, given, tokens)
        word = Word(syntax.form.encode(values), syntax.form.bits)
        return Statement((syntax.form.build(**values),), (word,), bytes(word), elastic)


@lru_cache(16)
def syntax_of(revision: Revision) -> Syntax:
    return Syntax(revision)


def _reserved(form: Form, tokens: Tokens) -> Statement:
    raise Refusal(0, f"{form.mnemonic}: the encoding is reserved, and no PTO profile runs it")
