"""The engine's links as the schema shows them."""

from collections.abc import Sequence

from ptosim.engine.diagnose.history import values
from ptosim.engine.diagnose.history.values import number_of, number_text
from ptosim.engine.diagnose.why import links
from ptosim.engine.isa.datatypes import DataType
from ptosim.engine.isa.registers import word_text
from ptosim.engine.run.image import symbol_at
from ptosim.engine.state.site import Site
from ptosim.schema.diagnosis import Ingredient, Link, Maker, Spread, Value
from ptosim.service.diagnosis.subjects import Prepared


class Viewer:
    """For one run, and the links of one chain in it."""

    def __init__(self, run: Prepared, chain: Sequence[links.Link] = ()) -> None:
        self._run, self._numbers = run, {each: number for number, each in enumerate(chain)}

    def link(self, link: links.Link) -> Link:
        return Link(
            maker=self._maker(link.maker),
            result=self._value(link.result),
            ingredients=list(map(self.ingredient, link.ingredients)),
            products=_spread(link.products, None),
            exact=link.exact,
            arose=link.arose,
        )

    def ingredient(self, ingredient: links.Ingredient) -> Ingredient:
        value, origin = ingredient.value, str(ingredient.origin)
        if origin == "start":
            given = value.address is None or self._run.was_given(value.address)
            origin = "given" if given else "unwritten"
        rows, columns = [[each[0], each[-1]] for each in ingredient.region or ()] or ([], [])
        return Ingredient(
            role=ingredient.role,
            value=self._value(value, ingredient.role == "base-address"),
            rows=rows,
            columns=columns,
            spread=_spread(ingredient.spread, value.data_type),
            steers=ingredient.steers,
            origin=origin,
            makers=list(map(self._maker, ingredient.makers)),
            links=[self._numbers[each] for each in ingredient.links if each in self._numbers],
            doubtful=ingredient.doubtful,
        )

    def _maker(self, maker: links.Maker) -> Maker:
        _, pe, site, turn = maker
        history, (line, pc, command) = self._run.history, site or Site()
        return Maker(
            operation=maker.spelled(history.start.machine.revision),
            pe=pe,
            line=line,
            pc=pc,
            symbol=symbol_at(self._run.image, pc),
            command=command,
            turn=turn,
            turns=history.end.turns[pe, site] if turn else None,
        )

    def _value(self, value: links.Value, points: bool = False) -> Value:
        bits, data_type, address = value.bits, value.data_type, value.address
        if bits is None:
            text = "undefined" if value.element else "unknown"
        elif data_type:
            text = number_text(number_of(bits, data_type), data_type)
        else:
            text = hex(bits) if points else word_text(bits)
        pointer = bits if address is None and not data_type else address
        return Value(
            name=value.name,
            element=list(value.element or ()),
            address=address,
            symbol=symbol_at(self._run.image, pointer) if pointer else None,
            data_type=data_type.name if data_type else None,
            value=text,
            bits=None
            if bits is None
            else f"{bits:#0{2 + (data_type.bits // 4 if data_type else 1)}x}",
        )


def _spread(spread: values.Spread | None, data_type: DataType | None) -> Spread | None:
    if not spread:
        return None
    return Spread(
        count=spread.size,
        least=number_text(spread.least, data_type),
        greatest=number_text(spread.greatest, data_type),
        sum=f"{spread.sum:.9g}",
        zeros=spread.zeros,
        nans=spread.nans,
        infinities=spread.infinities,
    )
