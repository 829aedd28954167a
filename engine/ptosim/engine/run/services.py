"""How a program reaches its host: by `acrc 1`, and through the console and the finisher."""

from ptosim.engine.isa.registers import GPR_NAMES
from ptosim.engine.run.code import Code
from ptosim.engine.run.image import Image
from ptosim.engine.run.linux import CALLS, ENOSYS, Caller, Exit, Refused, exit_status
from ptosim.engine.scalar.bus import Device
from ptosim.engine.state.scalars import BPC, ScalarRegisters

CONSOLE, CONSOLE_STATUS, FINISHER = 0x1000_0000, 0x1000_0004, 0x1000_9000
_PASS, _FAIL, _RESET = 0x5555, 0x3333, 0x7777

_A0, _A7, _X1 = map(GPR_NAMES.index, ["a0", "a7", "x1"])
_LONGEST_SEARCH = 4096


def devices(caller: Caller, image: Image) -> dict[int, Device]:
    """Those whose addresses the program does not use for itself."""
    found = {
        CONSOLE: Device(0, lambda value: caller.printed(1).append(value & 0xFF)),
        CONSOLE_STATUS: Device(1, _exit),
        FINISHER: Device(0, _finish),
    }
    return {address: each for address, each in found.items() if not image.holds(address)}


def _exit(value: int) -> None:
    raise Exit(exit_status(value), True)


def _finish(value: int) -> None:
    if value & 0xFFFF == _PASS:
        raise Exit(0, True)
    if value & 0xFFFF in (_FAIL, _RESET):
        raise Exit(value >> 16 & 0xFFFF or 1, True)


def system_call(caller: Caller, code: Code, image: Image) -> None:
    registers = caller.bus.state.scalars[caller.pe]
    number = _number(registers, code, image)
    try:
        if number not in CALLS:
            caller.warn("host.unknown-call", f"System call {number} is not one that ptosim has.")
            raise Refused(ENOSYS)
        registers[_A0] = CALLS[number][1](caller, *registers.gprs[_A0 : _A0 + 6])
    except Refused as refusal:
        registers[_A0] = -refusal.args[0]


def _number(registers: ScalarRegisters, code: Code, image: Image) -> int:
    """v5 has it in x1 and linx64 in a7, and a file need not say which it is.

    So it is in the one that the code before the call sets last, or else in the one that has one.
    """
    pc, chosen = registers.pc, _X1 if registers[_X1] in CALLS or not registers[_A7] else _A7
    place = image.place(pc)
    address = pc - place.offset if place.symbol else image.entry
    if not 0 <= pc - address <= _LONGEST_SEARCH:
        address = registers[BPC] if 0 <= pc - registers[BPC] <= _LONGEST_SEARCH else pc
    # The call's own block is short, and as a rule it has the answer.
    own = max(address, registers[BPC]) if registers.in_block else address
    return registers[_last_set(code, own, pc) or _last_set(code, address, pc) or chosen]


def _last_set(code: Code, address: int, end: int) -> int | None:
    found = None
    while address < end:
        _, op = code.decoded(address)
        found = op.destination if op.destination in (_X1, _A7) else found
        address += op.length
    return found
