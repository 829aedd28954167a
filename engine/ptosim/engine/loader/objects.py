"""Linking one v5 object by itself."""

from bisect import bisect_right
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from ptosim.engine.asm.code import words_in
from ptosim.engine.asm.layout import MAX_ALIGNMENT, Section, SectionPlace, Zeros, arrange, segments
from ptosim.engine.errors import InvalidInput
from ptosim.engine.loader import relocations as kinds
from ptosim.engine.loader.elf import EARLY_MACHINE, Elf, Record, is_code, is_loaded
from ptosim.engine.loader.executables import implied, require_room, symbol_table
from ptosim.engine.loader.files import unusable
from ptosim.engine.loader.foreign import survey
from ptosim.engine.loader.runtime import runtime
from ptosim.engine.loader.texts import symbols_of
from ptosim.engine.pace import tick
from ptosim.engine.revisions.revision import Revision
from ptosim.engine.run.image import Image, Symbol
from ptosim.engine.state.notice import Notice

_LARGEST_SECTION = 1 << 44
_NAMES_SHOWN = 8


def link_object(elf: Elf, name: str, revision: Revision) -> tuple[Image, list[Section]]:
    linker = _Linker(elf, revision)
    sections = linker.sections()
    arrange(sections)
    linker.support.resolve()
    unlinked = linker.relocate()
    loaded, symbols = tuple(segments(sections)), symbol_table(elf, linker.symbol)
    symbols |= symbols_of(linker.support)
    code = [segment for segment in loaded if segment.executable]
    if not code:
        raise unusable("this object holds no code")
    foreign, warnings = survey(elf, words_in(code, symbols), revision)
    if names := sorted(linker.undefined):
        listed = ", ".join(names[:_NAMES_SHOWN]) + (", …" if len(names) > _NAMES_SHOWN else "")
        message = f"this object does not define {listed}: ptosim will stop where one is needed"
        warnings.append(Notice("load.undefined-symbol", message))
    entry = symbols.get("_start") or code[0]
    image = Image(
        name,
        loaded,
        entry.address,
        symbols,
        implied=implied(elf),
        foreign=foreign | unlinked,
        warnings=tuple(warnings),
    )
    return image, sections


class _Input:
    """A section of the object, which says where its bytes go as instructions are shortened."""

    def __init__(self, elf: Elf, header: Record) -> None:
        self.data, self.size = elf.content(header), header.sh_size
        self.section = Section(elf.name(header), is_code(header))
        if header.sh_addralign > MAX_ALIGNMENT or self.size > _LARGEST_SECTION:
            raise unusable(f"section {self.section.name} has an impossible size or alignment")
        self.section.alignment = max(self.section.alignment, header.sh_addralign)
        self.starts = [0]
        """The offset in the object at which each fragment begins."""

    def cut(self, offset: int, size: int) -> bytes:
        """Keep the bytes before `offset`, and take out these for a tail to replace."""
        if offset < self.starts[-1] or not 0 <= size <= len(self.data) - offset:
            raise ValueError("it overlaps another, or lies outside its section")
        self.section.add(self.data[self.starts[-1] : offset])
        self.starts.append(offset + size)
        return self.data[offset : offset + size]

    def finish(self) -> None:
        self.section.add(self.data[self.starts[-1] :])
        self.section.add_tail(Zeros(self.size - len(self.data)))

    def place(self, offset: int) -> SectionPlace:
        number = max(bisect_right(self.starts, offset) - 1, 0)
        return SectionPlace(self.section.fragments[number], offset - self.starts[number])


class _Linker:
    def __init__(self, elf: Elf, revision: Revision) -> None:
        self.elf = elf
        headers = {n: each for n, each in enumerate(elf.sections) if is_loaded(each)}
        require_room(each.sh_size for each in headers.values() if each.sh_type != "SHT_NOBITS")
        self.inputs = {n: _Input(elf, each) for n, each in headers.items()}
        self.stubs, self.commons = Section("undefined", True), Section("common", False)
        self.elsewhere: dict[int, SectionPlace] = {}
        """By their index, the symbols that lie in no section of the object."""
        self.undefined: dict[str, SectionPlace] = {}
        self.patches: list[tuple[_Input, Record]] = []
        self.shortened: list[tuple[_Input, Record, kinds.Shortened]] = []
        for index, records in elf.relocations():
            self._divide(self.inputs[index], records)
        for each in self.inputs.values():
            each.finish()
        wanted = {name for name, each in elf.symbols if each.st_shndx == "SHN_UNDEF"}
        places = {
            name: self.inputs[each.st_shndx].place(each.st_value)
            for name, each in elf.symbols
            if each.st_shndx in self.inputs
        }
        self.support = runtime(revision, None if "_start" in places else places.get("main"), wanted)
        for index, (name, symbol) in enumerate(elf.symbols):
            self._provide(index, name, symbol)

    def sections(self) -> list[Section]:
        own = [each.section for each in self.inputs.values()]
        return [*own, *self.support.source.sections, self.stubs, self.commons]

    def _provide(self, index: int, name: str, symbol: Record) -> None:
        if symbol.st_shndx == "SHN_COMMON":
            self.commons.align(min(max(symbol.st_value, 1), MAX_ALIGNMENT))
            self.elsewhere[index] = self.commons.here
            self.commons.add_tail(Zeros(min(symbol.st_size, _LARGEST_SECTION)))
        elif symbol.st_shndx == "SHN_UNDEF" and name:
            if isinstance(supplied := self.support.source.symbols.defined.get(name), SectionPlace):
                self.elsewhere[index] = supplied
            elif symbol.st_info.bind != "STB_WEAK":
                self.elsewhere[index] = self.undefined.setdefault(name, self.stubs.here)
                self.stubs.add(bytes(2))

    def _divide(self, source: _Input, records: list[Record]) -> None:
        """Make tails of the instructions that will change in size."""
        relaxed = {each.r_offset for each in records if each.r_info_type == kinds.RELAX}
        for each in sorted(records, key=lambda each: each.r_offset):
            kind, offset = each.r_info_type, each.r_offset
            with self._blaming(source, each):
                if each.r_info_sym >= len(self.elf.symbols):
                    raise ValueError("its symbol is not in the table")
                if kind in kinds.LONG_BRANCHES:
                    code = source.cut(offset, kinds.LONG_BRANCHES[kind])
                    forms, room = kinds.branch_forms(code), 0 if offset in relaxed else len(code)
                elif kind == kinds.SET_RETURN and offset in relaxed:
                    forms, room = kinds.RETURN_FORMS, 0
                    source.cut(offset, 4)
                elif kind == kinds.ALIGN:
                    padding = len(source.cut(offset, each.r_addend))
                    source.section.align(min(1 << (padding + 1).bit_length(), MAX_ALIGNMENT))
                    continue
                else:
                    if kind not in kinds.PASSED_OVER:
                        self.patches.append((source, each))
                    continue
                tail = kinds.Shortened(forms, partial(self._target, each), room)
                source.section.add_tail(tail)
                self.shortened.append((source, each, tail))

    def relocate(self) -> dict[int, str]:
        """Fill in every address. Returns why control cannot pass the places that lack one."""
        lacking = {place.address: _lacks(name) for name, place in self.undefined.items()}
        for source, each, tail in self.shortened:
            with self._blaming(source, each):
                tail.content()
        high_parts = {
            (address := source.place(each.r_offset).address): self._target(each) - address
            for source, each in self.patches
            if each.r_info_type == kinds.HIGH_PART
        }
        for source, each in self.patches:
            with self._blaming(source, each):
                kind = each.r_info_type
                place = source.place(each.r_offset)
                target = self._target(each)
                how = kinds.PATCHES.get(kind)
                if not how or (bool(how.opcodes) != source.section.executable and kind > 5):
                    raise ValueError("ptosim does not know it there")
                name, symbol = self.elf.symbols[each.r_info_sym]
                if symbol.st_shndx == "SHN_UNDEF" and name in self.undefined:
                    if not how.opcodes:
                        raise unusable(_lacks(name))
                    if kind not in kinds.BRANCHES:
                        lacking[place.address] = _lacks(name)
                if kind not in kinds.LOW_PARTS:
                    kinds.patch(place, how, target - place.address if how.relative else target)
                elif target in high_parts:
                    kinds.patch(place, how, high_parts[target])
                else:
                    raise ValueError("its symbol is not at an addtpc")
        return lacking

    def _target(self, relocation: Record) -> int:
        symbol, addend = self.elf.symbols[relocation.r_info_sym][1], relocation.r_addend
        if symbol.st_info.type == "STT_SECTION":  # the addend is an offset, and so may move
            return self._address(relocation.r_info_sym, symbol, addend)
        return self._address(relocation.r_info_sym, symbol) + int(addend)

    def _address(self, index: int, symbol: Record, offset: int = 0) -> int:
        if source := self.inputs.get(symbol.st_shndx):
            return source.place(symbol.st_value + offset).address
        place = self.elsewhere.get(index)
        return int(place.address if place else symbol.st_value) + offset

    def symbol(self, index: int, symbol: Record) -> Symbol | None:
        if isinstance(symbol.st_shndx, int) and symbol.st_shndx not in self.inputs:
            return None
        address = self._address(index, symbol)
        size = self._address(index, symbol, symbol.st_size) - address
        return Symbol(address, max(size, 0)) if 0 <= address < 1 << 64 else None

    @contextmanager
    def _blaming(self, source: _Input, relocation: Record) -> Iterator[None]:
        tick()
        try:
            yield
        except InvalidInput:
            raise
        except ValueError as error:
            v5 = self.elf.machine == EARLY_MACHINE
            raise unusable(
                f"relocation {relocation.r_info_type} at {source.section.name}"
                f"+{relocation.r_offset:#x} cannot be applied: {error}. "
                f"{'Link this object' if v5 else 'ptosim links only linx64v5 objects; link others'}"
                " with ld.lld"
            ) from None


def _lacks(name: str) -> str:
    return f"this object needs {name}, which it does not define; link it with what does"
