"""The first bundle at which two runs part, and its match.

Results are matched by their contents, so order, names and PEs make no difference. A result that
the other run lacks is *novel*. The first is the earliest from which novel ones lead to an output.

`upgrade.results` has a simpler task: it runs one program twice, and so pairs results in order.
"""

from collections.abc import Iterable

from ptosim.engine.diagnose.diff.flow import Flow, Node
from ptosim.engine.pace import paced


def first_novel(own: Flow, other: Flow, outputs: Iterable[int]) -> Node | None:
    seen, waiting = set[int](), [each for each in outputs if each >= 0]
    while waiting:
        number = waiting.pop()
        node = own.nodes[number]
        if number not in seen and other.lacks(node):
            seen.add(number)
            waiting += (each for makers in node.producers for each in makers)
    return own.nodes[min(seen)] if seen else None


def match(node: Node, own: Flow, other: Flow) -> Node | None:
    """Of the other run's bundles, the one that stands in its place."""

    def likeness(each: Node) -> tuple[int, ...]:
        same, shared = each.operation == node.operation, len({*each.operands} & {*node.operands})
        timed = same and (each.pe, each.turn) == (node.pe, node.turn)
        placed = timed and _line(each) == _line(node)
        novel = own.lacks(each)
        first = not any(own.lacks(other.nodes[n]) for makers in each.producers for n in makers)
        points = 2 * (same + shared + placed) + (novel and first)
        return placed or (novel and bool(same or shared)), points, timed, same, each.pe == node.pe

    best = max(paced(other.nodes), key=likeness, default=None)
    return best if best and likeness(best)[0] else None


def _line(node: Node) -> object:
    return node.site and (node.site.line or node.site)


def to_the_root(ours: Node, theirs: Node, own: Flow, other: Flow) -> tuple[Node, Node]:
    """A wrong operand may pass for a right one, as when a loop loads what is due a turn later.

    So go back for as long as the two are fed by like bundles that gave different results.
    """
    operands = zip(ours.operands, theirs.operands, ours.producers, theirs.producers, strict=False)
    for one, another, *makers in operands:
        pairs = zip(*makers, strict=False) if one != another else ()
        for mine, yours in ((own.nodes[m], other.nodes[y]) for m, y in pairs):
            novel = other.lacks(mine) + own.lacks(yours)
            alike = mine.operation == yours.operation or mine.operands == yours.operands
            apart = mine.results != yours.results and not _chained(mine, yours)
            if alike and apart and novel + (mine.turn == yours.turn) >= 2:
                return mine, yours
    return ours, theirs


def _chained(one: Node, other: Node) -> bool:
    """Whether one reads what the other makes. To hand an operand on unchanged is not to make it."""
    pairs = (one, other), (other, one)
    return any(({*x.results} - {*x.operands}) & {*y.operands} for x, y in pairs)
