"""The memory that a program has a right to."""

from collections.abc import Iterator

from attrs import Factory, define

from ptosim.engine.diagnose.ranges import Ranges
from ptosim.engine.run.image import Image
from ptosim.engine.run.launch import stacks, whole_pages
from ptosim.engine.run.machine import Machine
from ptosim.engine.run.process import MAPPINGS
from ptosim.engine.state.pages import PAGE_BYTES


@define
class Territory:
    """What the host knows, beside what a loaded program has of its own."""

    given: list[range] = Factory(list)
    outputs: list[range] | None = None
    """Where else stores may go. With None, anywhere."""

    @classmethod
    def of_session(cls, machine: Machine) -> "Territory":
        """A session keeps no record of which bytes were written, but only of which pages."""
        pages = machine.state.memory.pages
        return cls([range(n * PAGE_BYTES, (n + 1) * PAGE_BYTES) for n in pages])


def own_memory(machine: Machine) -> Iterator[range]:
    """A loaded program's segments, stacks, heap and mappings."""
    if not (machine.process and (image := machine.image)):
        return
    # Start-up code clears .bss by whole words.
    yield from (
        range(each.address, each.span.stop + -each.span.stop % 8) for each in image.segments
    )
    if host := machine.process.host:
        heap = whole_pages(max((each.span.stop for each in image.segments), default=0))
        yield stacks(machine.state.memory, image)
        yield range(heap, host.program_break)
        yield range(max(MAPPINGS, heap), host.next_mapping)


def objects(image: Image | None, territory: Territory) -> dict[str, range]:
    """No store should run from one into the next.

    In assembly a label may as well name a part of an object. So labels count only where the host
    says what stores are for, and one that it has named belongs to the label before it.
    """
    if not image or (image.lines and territory.outputs is None):
        return {}
    named = Ranges([*territory.given, *(territory.outputs or ())] if image.lines else ())
    found: dict[str, range] = {}
    for name, (start, size, kind) in sorted(image.symbols.items(), key=lambda each: each[1]):
        if kind != "object" or not size:
            continue
        if found and found[last := next(reversed(found))].stop == start and start in named:
            found[last] = range(found[last].start, start + size)
        else:
            found[name] = range(start, start + size)
    return found
