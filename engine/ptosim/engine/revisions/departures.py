"""The departures by which a compiler's word stands for another instruction."""

from ptosim.engine.isa.command_forms import UNOFFICIAL_FORMS
from ptosim.engine.isa.commands import Command, Illegal, ScalarInstruction
from ptosim.engine.isa.departures import Departure
from ptosim.engine.revisions.revision import Revision
from ptosim.engine.scalar.entry import ScalarTrait

_INDIRECT_CALLS = {(form.match, form.bits): form.decode(form.match) for form in UNOFFICIAL_FORMS}


def excuse_for(word: Illegal) -> Departure | None:
    return Departure.icall if (word.word, word.bits) in _INDIRECT_CALLS else None


def departure_of(command: Command, revision: Revision) -> Departure | None:
    """The departure that would read this command otherwise, if there is one."""
    if isinstance(command, Illegal):
        return excuse_for(command)
    if not isinstance(command, ScalarInstruction):
        return None
    traits = revision.scalar_traits(command)
    if ScalarTrait.renumbered in traits:
        return Departure.modifiers
    return Departure.bfi if ScalarTrait.once_in_bytes in traits else None


def as_meant(command: Command, revision: Revision, allowed: frozenset[Departure]) -> Command:
    """The specification's command for a word that was written under these departures."""
    departure = departure_of(command, revision)
    if departure not in allowed:
        return command
    if isinstance(command, Illegal):
        return _INDIRECT_CALLS[command.word, command.bits]
    assert isinstance(command, ScalarInstruction)
    fields = dict(command.fields)
    if departure is Departure.modifiers:
        fields["SrcRType"] = fields["SrcRType"] - 1 & 3
    else:
        first, width = 8 * fields["imms"], 8 * (fields["immr"] + 1)
        fields["immr"], fields["imms"] = first & 63, first + width - 1 & 63
    return ScalarInstruction(command.mnemonic, tuple(fields.items()))
