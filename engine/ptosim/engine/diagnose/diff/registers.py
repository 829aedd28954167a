"""Where a register that differs between two runs got its difference."""

from collections.abc import Iterator, Sequence

from ptosim.engine.diagnose.diff.flow import Flow
from ptosim.engine.diagnose.why.links import Ingredient, Link, Maker
from ptosim.engine.isa.commands import ScalarInstruction
from ptosim.engine.run.image import symbol_at

_Pair = Sequence[Ingredient]


def roots(flows: Sequence[Flow], links: Sequence[Link]) -> Iterator[str]:
    """Of two bundles whose registers have been followed. A sentence for each that differs."""
    theirs = {each.role: each for each in links[1].ingredients}
    for ours in links[0].ingredients:
        in_register = ours.value.element is None and ours.value.address is None
        if in_register and (other := theirs.get(ours.role)) and _differ(flows, (ours, other)):
            a, b = map(_origin, flows, _earliest(flows, (ours, other)))
            origin = a if a == b else f"{a} in A, and {b} in B"
            yield f"The difference in {ours.value.name} comes from {origin}."


def _differ(flows: Sequence[Flow], pair: _Pair) -> bool:
    """An address is told by its symbol."""
    words = [each.value.bits or 0 for each in pair]
    return len({symbol_at(x.image, word) or word for x, word in zip(flows, words, strict=True)}) > 1


def _earliest(flows: Sequence[Flow], pair: _Pair) -> _Pair:
    """Go back for as long as like instructions only pass the difference on."""
    while all(each.links for each in pair):
        a, b = (each.links[0] for each in pair)
        if not (_mnemonic(a.maker) and _mnemonic(a.maker) == _mnemonic(b.maker)):
            break
        pairs = zip(a.ingredients, b.ingredients, strict=False)
        unlike = sorted((x for x in pairs if _differ(flows, x)), key=lambda x: not x[0].steers)
        if not unlike:
            break
        pair = unlike[0]
    return pair


def _mnemonic(maker: Maker) -> str | None:
    return maker.what.mnemonic if isinstance(maker.what, ScalarInstruction) else None


def _origin(flow: Flow, ingredient: Ingredient) -> str:
    if not ingredient.makers:
        address = ingredient.value.address
        place = address is not None and f"[{symbol_at(flow.image, address) or hex(address)}]"
        return f"the given {place or ingredient.value.name}"
    maker = ingredient.makers[0]
    return f"{maker.site} ({maker.spelled(flow.end.machine.revision)})"
