"""How a run of a whole program ended, as the schema shows it."""

from collections.abc import Iterable

from ptosim.engine.run.machine import Machine
from ptosim.engine.run.outcome import Outcome, Standing
from ptosim.engine.state.notice import Notice
from ptosim.engine.state.scalars import BPC
from ptosim.schema.programs import PeInfo, ProgramResult
from ptosim.service.wire.views import block_info, fault_info, place_info, warnings_info


def program_result(
    machine: Machine, outcome: Outcome, earlier: Iterable[Notice] = ()
) -> ProgramResult:
    text = outcome.stdout.decode(errors="replace")
    waits = {each.pe: each.message for each in outcome.waits}
    return ProgramResult(
        outcome=outcome.kind,
        exit_status=outcome.exit_status,
        limit=outcome.limit,
        steps=outcome.steps,
        stdout=text,
        stdout_data=None if text.encode() == outcome.stdout else outcome.stdout,
        fault=fault_info(machine, outcome.fault) if outcome.fault else None,
        warnings=warnings_info(machine.image, [*earlier, *outcome.warnings]),
        pes=[_pe_info(machine, each, waits.get(each.pe)) for each in outcome.pes],
        isa=machine.revision.name,
    )


def _pe_info(machine: Machine, pe: Standing, waits_for: str | None) -> PeInfo:
    """A PE that waits is placed at the bundle that it cannot commit, not at what follows that."""
    pc = machine.state.scalars[pe.pe][BPC] if pe.state == "waiting" else pe.pc
    ended = pe.state in ("exited", "returned")
    block = [] if ended else block_info(machine, pc)
    return PeInfo(
        **dict(place_info(machine.image, pc)),
        pe=pe.pe,
        state=pe.state,
        instruction=next((each.text for each in block if each.pc == pc), None),
        waits_for=waits_for,
        exit_status=pe.exit_status,
        steps=pe.steps,
        blocks=pe.blocks,
    )
