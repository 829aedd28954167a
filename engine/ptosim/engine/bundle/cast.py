"""The PEs at one bundle."""

from collections.abc import Mapping, Sequence

from ptosim.engine.bundle import shared
from ptosim.engine.bundle.bundle import Bundle
from ptosim.engine.bundle.operation import Operation
from ptosim.engine.bundle.part import Agent, Part, participants
from ptosim.engine.bundle.run import Recorder
from ptosim.engine.state.site import Site
from ptosim.engine.state.state import State
from ptosim.engine.state.tile_file import TileFile


class Cast:
    """They agree in the bundle's operation, its mask and its Shared operands.

    A PE that does not run starts as a *follower*. It has no part, and its file just repeats what
    that of the first runner does. Whatever may go otherwise for it asks for `parts`.
    """

    __slots__ = (
        "acting",
        "agent",
        "apart",
        "followers",
        "operation",
        "recorder",
        "runners",
        "targets",
        "unpublished",
    )

    def __init__(
        self,
        operation: Operation,
        acting: dict[int, Part],
        runners: Sequence[Part],
        agent: Agent,
        followers: Sequence[TileFile] = (),
        apart: bool = False,
    ) -> None:
        self.operation = operation
        self.acting = acting
        """By PE, the parts that there are so far."""
        self.runners = runners
        """Those that read the sources and compute."""
        self.agent = agent
        self.followers = followers
        self.apart = apart
        """They fetch for themselves, so none of them holds a result that another has computed."""
        self.recorder: Recorder | None = None
        self.targets: Sequence[shared.Destination] = ()
        self.unpublished: int | None = None

    @property
    def parts(self) -> Mapping[int, Part]:
        """By PE, for all of them."""
        if self.followers:
            self.part_followers()
        return self.acting

    def part_followers(self) -> None:
        """Give each follower a part of its own, which has come as far as the first runner's."""
        parts = {file.pe: self.runners[0].repeated(file) for file in self.followers}
        self.acting, self.followers = dict(sorted((self.acting | parts).items())), ()

    def among(self, pes: Sequence[int]) -> list[Part]:
        parts = self.acting if self.acting.keys() >= {*pes} else self.parts
        return [part for pe, part in parts.items() if pe in pes]


def lockstep_cast(
    state: State, operation: Operation, bundle: Bundle, agent: Agent, site: Site | None = None
) -> Cast:
    """All four PEs, at the same bundle."""
    pes, acting, followers = participants(agent, bundle.pe_mask), {}, []
    for file in state.tiles:
        if file.pe in pes:
            acting[file.pe] = Part(file, bundle, site)
        else:
            followers.append(file)
    return Cast(operation, acting, [*acting.values()], agent, followers)


def apart_cast(operation: Operation, parts: dict[int, Part], bundle: Bundle) -> Cast:
    """PEs that have each fetched their own bundle. `bundle` is that of any."""
    runners = [parts[pe] for pe in participants("all", bundle.pe_mask) if pe in parts]
    return Cast(operation, parts, runners, "all", apart=True)
