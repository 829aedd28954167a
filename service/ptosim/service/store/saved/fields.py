"""Types that several records of the head share."""

from typing import Annotated

from pydantic import AfterValidator, Field, GetPydanticSchema

from ptosim.engine.isa.departures import Departure
from ptosim.engine.isa.registers import SHARED_TILES, TILE_REGISTERS
from ptosim.engine.state.site import Site
from ptosim.schema.fields import spelled
from ptosim.service.store.saved import require

Word = Annotated[int, Field(ge=0, lt=1 << 64)]
Count = Annotated[int, Field(ge=0, lt=1 << 31)]
Pe = Annotated[int, Field(ge=0, le=3)]
Register = Annotated[int, Field(ge=0, lt=TILE_REGISTERS)]
SharedId = Annotated[int, Field(ge=0, lt=SHARED_TILES)]
Cells = Annotated[str, Field(pattern="^[0-9a-f]{1,512}$")]
"""In hex, one bit for each cell that a generation's writers have covered."""
Text = Annotated[str, Field(max_length=4096)]
DepartureName = Annotated[str, *spelled(Departure)]
FOUR = Field(min_length=4, max_length=4)


def _site(fields: tuple[int | None, ...]) -> Site:
    require(any(each is not None for each in fields), "a site has a line, a pc or a command")
    return Site(*fields)


_SITE = Annotated[tuple[Count | None, Word | None, Count | None], AfterValidator(_site)]
SavedSite = Annotated[Site, GetPydanticSchema(lambda _, schema_of: schema_of(_SITE))]
