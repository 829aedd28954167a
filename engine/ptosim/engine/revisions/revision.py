"""What a revision of the ISA decides. A machine holds one such value."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property, lru_cache
from itertools import chain

from attrs import Factory, evolve, frozen

from ptosim.engine.bundle.bundle import Bundle
from ptosim.engine.bundle.facts import fact
from ptosim.engine.bundle.header import TILE_FORMS
from ptosim.engine.bundle.operation import Meanings, Numerics, Operation, Trait
from ptosim.engine.errors import InvalidInput
from ptosim.engine.isa.commands import Command, Family, Opening, ScalarInstruction, Start
from ptosim.engine.isa.encodings import Encodings
from ptosim.engine.isa.forms import Form
from ptosim.engine.prose import did_you_mean
from ptosim.engine.revisions.change import Basis, Change
from ptosim.engine.revisions.fetching import SELECTOR
from ptosim.engine.revisions.gaps import Gap
from ptosim.engine.scalar.entry import ScalarForm, ScalarTrait
from ptosim.engine.state.descriptor import FIRST_FORMS, TileForms
from ptosim.engine.state.fault import Fault, Rule


@frozen(eq=False, slots=False, kw_only=True)
class Revision:
    name: str
    entries: tuple[Operation, ...]
    """The operations as their families wrote them. Use `operations`."""
    command_forms: tuple[Form, ...]
    instructions: Mapping[str, ScalarForm]
    """The scalar instructions and block commands, by mnemonic."""
    general_rules: tuple[Rule, ...]
    """Those that the machine applies whatever the operation."""
    query_rules: tuple[Rule, ...]
    pool_bytes: int
    """The capacity of each PE's pool, and of the Shared pool."""
    spellings: Mapping[str, str]
    """By an operation's name, how the toolchain spells it, if that differs."""
    unrecorded: tuple[str, ...] = ()
    """The first revision's operations that no recorded case covers."""
    numerics: Numerics = Factory(dict)
    meanings: Meanings = Factory(dict)
    tile_forms: TileForms = FIRST_FORMS
    restated: Mapping[str, Rule] = Factory(dict)
    """By id, the rules that have another sentence or class than their first revision gave them."""
    before: "Revision | None" = None
    changes: tuple[Change, ...] = ()
    """How it differs from the one before."""
    without_last: "Revision | None" = None
    """As it stood before the last of those."""

    def revised(self, name: str, *changes: Change) -> "Revision":
        """The next revision."""
        revision = evolve(self, name=name, before=self, changes=(), without_last=self)
        for change in changes:
            revision = revision._after(change)
        return revision

    def history(self, since: "Revision | None" = None) -> list["Revision"]:
        """What each change on the way from an earlier revision made, oldest first.

        The last of each one's `changes` is all that sets it apart from its `without_last`. So the
        first under which a program behaves otherwise names the change to blame.
        """
        found, revision = [], self
        while revision is not since and revision.without_last:
            found += [revision] if revision.changes else []
            revision = revision.without_last
        return found[::-1]

    def changes_since(self, earlier: "Revision") -> list["Revision"]:
        """As `history`, less each change that another on the way takes back."""
        steps = self.history(earlier)
        undone = {name for each in steps for name in each.changes[-1].undoes}
        undone &= {each.changes[-1].id for each in steps}
        changes = [each.changes[-1] for each in steps]
        undone |= {each.id for each in changes if each.silent and undone & {*each.undoes}}
        return [each for each in steps if each.changes[-1].id not in undone]

    def _after(self, change: Change) -> "Revision":
        entries = {each.name: each for each in (*self.entries, *change.operations)}
        mnemonics = (form.mnemonic for form in self.command_forms)
        if unknown := {*change.removes} - {*entries, *mnemonics, *self.instructions}:
            raise ValueError(f"{change.id} removes what {self.name} lacks: {min(unknown)}")
        entries |= {name: edit(entries[name]) for name, edit in change.edits.items()}
        gone = {*change.removes, *(form.mnemonic for form in change.commands)}
        kept = [form for form in self.command_forms if form.mnemonic not in gone]
        instructions = {**self.instructions, **{x.form.mnemonic: x for x in change.instructions}}
        for gap in change.gaps:
            for name in instructions.keys() & gap.names:
                instructions[name] = gap.in_instruction(instructions[name], change.id)
        declared = {rule.id for each in entries.values() for rule in each.rules}
        new_rules = [x for x in change.rules if x.id not in declared and x.id not in self.rules]
        return evolve(
            self,
            entries=tuple(each for each in entries.values() if each.name not in change.removes),
            command_forms=(*kept, *change.commands),
            instructions={k: v for k, v in instructions.items() if k not in change.removes},
            general_rules=(*self.general_rules, *new_rules),
            spellings={**self.spellings, **change.spellings},
            numerics={**self.numerics, **change.numerics},
            meanings={**self.meanings, **change.meanings},
            tile_forms=evolve(self.tile_forms, **change.tile_forms),
            changes=(*self.changes, change),
            without_last=self,
            restated={**self.restated, **{rule.id: rule for rule in change.rules}},
        )

    @cached_property
    def operations(self) -> Mapping[str, Operation]:
        """By name, in the order of their selectors, with what only the whole revision knows."""
        tlsu = {each.selector for each in self.entries if each.family is Family.TLSU}
        found: dict[str, Operation] = {}
        for each in sorted(self.entries, key=lambda each: (each.family.value, each.selector)):
            if each.name in found:
                raise ValueError(f"operation {each.name} is defined twice")
            traits = each.traits | Trait.tlsu_selector if each.selector in tlsu else each.traits
            meanings = {TILE_FORMS: fact(self.tile_forms), **self.meanings, **each.meanings}
            found[each.name] = evolve(
                each, traits=traits, numerics=self.numerics, meanings=meanings
            )
        for change, gap in self._gaps():
            for name in found.keys() & gap.names:
                found[name] = gap.in_operation(found[name], change.id)
        return found

    def _gaps(self) -> Iterator[tuple[Change, Gap]]:
        changes = [each.changes[-1] for each in self.history()]
        closed = {gap for change in changes for gap in change.closes}
        return ((change, gap) for change in changes for gap in change.gaps if gap not in closed)

    def gaps(self, name: str) -> list[str]:
        """The uses of an operation that are refused as not implemented."""
        return [gap.case or "in any use" for _, gap in self._gaps() if name in gap.names]

    def basis(self, name: str) -> Basis:
        """What an operation rests on: the least firm of this revision's changes to it."""
        if any(name in gap.names and not gap.case for _, gap in self._gaps()):
            return Basis.unimplemented
        if not self.before:
            return Basis.asl if name in self.unrecorded else Basis.cases
        bases = {change.basis for change in self.changes if name in change.touches}
        firmness = [each for each in Basis if each in bases - {Basis.unimplemented}]
        return firmness[-1] if firmness else Basis.carried

    @cached_property
    def selectors(self) -> Mapping[tuple[Family, int], Operation]:
        found: dict[tuple[Family, int], Operation] = {}
        for each in self.operations.values():
            if (other := found.setdefault((each.family, each.selector), each)) is not each:
                place = f"{each.family} {each.selector:#05x}"
                raise ValueError(f"{each.name} and {other.name} are both {place}")
        return found

    def scalar_traits(self, command: Command) -> ScalarTrait:
        if isinstance(command, ScalarInstruction):
            return self.instructions[command.mnemonic].traits
        return ScalarTrait.none

    def forms(self, mnemonic: str) -> list[Form]:
        return [form for form in self.command_forms if form.mnemonic == mnemonic]

    @cached_property
    def encodings(self) -> Encodings:
        return Encodings(self.command_forms, [each.form for each in self.instructions.values()])

    @cached_property
    def rules(self) -> Mapping[str, Rule]:
        """Every rule that a fault or a query can name, by id and in that order."""
        declared = chain.from_iterable(each.rules for each in self.entries)
        found: dict[str, Rule] = {}
        for rule in sorted({*self.general_rules, *self.query_rules, *declared}, key=_id):
            if found.setdefault(rule.id, rule) is not rule:
                raise ValueError(f"rule {rule.id} is defined twice")
        return {id: self.restated.get(id, rule) for id, rule in found.items()}

    def rules_of(self, operation: Operation | None) -> list[Rule]:
        """By id: the general rules, or the further ones that an operation declares."""
        general = set(map(_id, self.general_rules))
        ids: Iterable[str] = set(map(_id, operation.rules)) - general if operation else general
        return [self.rules[each] for each in sorted(ids)]

    def stating(self, fault: Fault) -> Fault:
        """The fault as a machine keeps it: all in words, with its rule as this revision has it."""
        rule = self.restated.get(fault.rule.id, fault.rule)
        return evolve(fault, rule=rule, place=None, others=())

    def spelling(self, operation: Operation) -> str:
        return self.spellings.get(operation.name, operation.name)

    def find(self, name: str) -> Operation:
        """The operation of this name, in any letter case, as the catalog or assembly spells it."""
        if not (operation := self._by_spelling.get(spelled := name.upper().replace(".", "_"))):
            hint = did_you_mean(spelled, self.operations)
            raise InvalidInput("op", f"revision {self.name} has no operation {name!r}{hint}")
        return operation

    @cached_property
    def _by_spelling(self) -> Mapping[str, Operation]:
        spelled = {self.spelling(x).replace(".", "_"): x for x in self.operations.values()}
        return {**spelled, **self.operations}

    def select(self, start: Start) -> Operation:
        operation = self.selectors.get((start.family, start.selector))
        if operation is None:
            SELECTOR.fail(
                "BSTART", f"an operation of {self.name}", f"{start.family} {start.selector:#05x}"
            )
        return operation


@lru_cache(maxsize=1024)
def opened(revision: Revision, start: Opening) -> Bundle:
    """One object for each start, so that `extend` finds its successors by identity."""
    paired = isinstance(start, Start) and Trait.paired in revision.select(start).traits
    return Bundle(start, (), paired, revision.tile_forms.named_parents)


def _id(rule: Rule) -> str:
    return rule.id
