"""How a family defines an operation."""

from collections.abc import Callable, Mapping, Sequence
from inspect import getdoc

from ptosim.engine.bundle.operation import Operation, Prepare, Schema
from ptosim.engine.isa.commands import Family
from ptosim.engine.isa.datatypes import DataType
from ptosim.engine.isa.layouts import Layout

ORDINARY_LAYOUTS = (Layout.RowMajor, Layout.ColumnMajor, Layout.ZN, Layout.NZ)

DEFINED: list[Operation] = []
"""Every operation of the families imported so far."""


def operation(
    name: str,
    selector: int,
    *,
    bundle: Schema,
    sources: str,
    types: Sequence[DataType],
    destinations: str = "destination",
    inputs: Mapping[str, str] | None = None,
    attributes: str = "",
    layouts: Sequence[Layout] = (Layout.RowMajor,),
    family: Family = Family.TEPL,
    engine: str = "SFU",
    summary: str | None = None,
    collective: bool = False,
) -> Callable[[Prepare], Prepare]:
    """Define an operation. Lists of names have spaces between; the summary is the docstring."""

    def define(prepare: Prepare) -> Prepare:
        for other in DEFINED:
            if other.name == name:
                raise ValueError(f"operation {name} is defined twice")
            if other.selector == selector and other.family is family:
                raise ValueError(f"{name} and {other.name} are both {family} {selector:#05x}")
        DEFINED.append(
            Operation(
                name=name,
                family=family,
                selector=selector,
                engine=engine if family is Family.TEPL else family.name,
                summary=summary or " ".join(str(getdoc(prepare)).split()),
                destinations=tuple(destinations.split()),
                sources=tuple(sources.split()),
                inputs=inputs or {},
                attributes=tuple(attributes.split()),
                types=tuple(types),
                layouts=tuple(layouts),
                bundle=bundle,
                prepare=prepare,
                collective=collective,
            )
        )
        return prepare

    return define
