"""The instructions in a program's memory."""

from collections.abc import Iterable, Iterator, Mapping

from ptosim.engine.isa.words import Word, length_bits
from ptosim.engine.run.image import Segment, Symbol


def words_in(code: Iterable[Segment], symbols: Mapping[str, Symbol]) -> Iterator[tuple[int, Word]]:
    """Each instruction with its address. Objects that lie among them are passed over."""
    objects = {each.address: each.size for each in symbols.values() if each.kind == "object"}
    for address, data, *_ in code:
        offset = 0
        while offset < len(data):
            if size := objects.get(address + offset):
                offset += size + size % 2
                continue
            bits = length_bits(data[offset])
            end = offset + bits // 8
            if end <= len(data):
                yield address + offset, Word(int.from_bytes(data[offset:end], "little"), bits)
            offset = end
