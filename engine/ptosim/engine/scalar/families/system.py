"""System registers, requests, fences, and the upkeep of caches that ptosim does not have."""

from collections.abc import Iterator
from functools import partial

from ptosim.engine.errors import Unimplemented
from ptosim.engine.isa.commands import Transfer
from ptosim.engine.isa.departures import Departure
from ptosim.engine.isa.registers import TO_T, WORD_MASK
from ptosim.engine.native.entries import interpreted
from ptosim.engine.scalar.cpu import Cpu, depart
from ptosim.engine.scalar.entry import SCALAR, ScalarForm, ScalarTrait, bits, define, long
from ptosim.engine.scalar.op import Op, Reach
from ptosim.engine.scalar.placement import PLACEMENT
from ptosim.engine.scalar.words import extend, wrap
from ptosim.engine.state import scalars as slots
from ptosim.engine.state.fault import Fault, FaultCode, Rule, Trap

_ILLEGAL = FaultCode.IllegalInstruction
REGISTER = Rule(
    "system.register",
    "A system register exists, and one that is written is not read-only.",
    "SystemRegisterAccessOf",
    _ILLEGAL,
)
RING = Rule(
    "system.ring",
    "TLB upkeep and the registers from 0xF00 up need ring 0. Requests 0 and 2 of acrc need ring 1 "
    "or above, and request 1 ring 2 or above.",
    "ServiceRequestPermitted",
    _ILLEGAL,
)
LOCAL_REGISTER = Rule(
    "system.local-register",
    "lsrget reads 0, the block's address; 1, the target of a STD or FP block; or 2, its controls.",
    "CurrentBARGWordApplicable",
    FaultCode.BundleControl,
)
CANONICAL = Rule(
    "system.tlb-address",
    "The address in tlb.iv and tlb.iav is a sign-extended one of 48 bits.",
    "ExecuteMaintenance",
    FaultCode.DataPage,
)
SPACE = Rule(
    "system.tlb-space", "The address space in tlb.ia has 16 bits.", "ExecuteMaintenance", _ILLEGAL
)
ASSERT = Rule(
    "system.assert", "The operand of assert is not zero.", "ArchitectureAssert", FaultCode.Assert
)
BREAKPOINT = Rule(
    "system.breakpoint",
    "ebreak stops the program.",
    "SoftwareBreakpoint",
    FaultCode.SoftwareBreakpoint,
)
REQUEST = Rule(
    "system.request",
    "acrc asks a lower ring for a service. The host answers only request 1 of a loaded program.",
    "ArchitectureCloseRequest",
    FaultCode.ServiceRequest,
)
NO_TRAP = Rule(
    "system.no-trap",
    "acre returns from a trap, and ptosim enters no trap handler.",
    "ArchitectureEnterRequest",
    FaultCode.ExecutionStateCheck,
)

_WRITABLE = {
    0x00: slots.THREAD_PTR,
    0x01: slots.GLOBAL_PTR,
    0x20: slots.CORE_STATE,
    0x25: slots.CORE_FEATURE_ENABLE,
}
_TIME, _CYCLE, THREAD_ID, _TILE_CAPACITY, TOOLCHAIN_PE = 0x10, 0xC00, 0x26, 0x27, 0x802
_CONSTANT = {0x21: 0, 0x22: 0, 0x23: 1, 0x24: 0, 0x50: 0, 0x51: 0}
"""CORE_ID, VENDOR, VERSION, CORE_FEATURE, BLOCKNUM and BLOCKID."""
_PRIVILEGED = range(0xF00, 0xFB8)

_system = partial(define, reach=Reach.program, needs=SCALAR | slots.SYSTEM_BLOCK)
_getter = partial(_system, traits=ScalarTrait.gets_system)
_trapping = partial(_system, traits=ScalarTrait.leaves)


def _ring(cpu: Cpu) -> int:
    return cpu.r[slots.CORE_STATE] & slots.RING_MASK


@interpreted
def _get(cpu: Cpu, _: int, __: int, op: Op) -> int:
    number = op.mode
    if number in _WRITABLE:
        return cpu.r[_WRITABLE[number]]
    if number in (_TIME, _CYCLE):
        return cpu.r[slots.CYCLE]
    if number == TOOLCHAIN_PE and cpu.allowed & Departure.peid.bit:
        depart(cpu, Departure.peid.bit)
        return cpu.pe
    if number == THREAD_ID:
        return cpu.pe
    if number == _TILE_CAPACITY:
        return cpu.bus.state.shared.pool_bytes
    if number not in _CONSTANT:
        hint = "0x26, or the departure `peid`" if number == TOOLCHAIN_PE else "one that exists"
        _refuse_register(cpu, number, hint)
    return _CONSTANT[number]


@interpreted
def _swap(cpu: Cpu, value: int, _: int, op: Op) -> int:
    if op.mode not in _WRITABLE:
        _refuse_register(cpu, op.mode, "one that can be written")
    old, cpu.r[_WRITABLE[op.mode]] = cpu.r[_WRITABLE[op.mode]], value
    return old


def _refuse_register(cpu: Cpu, number: int, expected: str) -> None:
    if number >> 16 == 0 and number & 0xFFF in _PRIVILEGED:
        RING.require(not _ring(cpu), f"register {number:#x}", "ring 0", f"ring {_ring(cpu)}")
        raise Unimplemented(f"system register {number:#x}, which belongs to trap handlers,")
    REGISTER.fail("SSR_ID", expected, f"{number:#x}")


@interpreted
def _get_local(cpu: Cpu, _: int, __: int, op: Op) -> int:
    r, has_target = cpu.r, not cpu.r[slots.LACKS] & slots.TARGET_BLOCK
    readable = (0, 1, 2) if has_target else (0, 2)
    LOCAL_REGISTER.require(op.mode in readable, "LSR_ID", readable, op.mode)
    if op.mode < 2:
        return r[slots.TARGET if op.mode else slots.BPC]
    taken = r[slots.TAKEN] or r[slots.TRANSFER] == Transfer.FALL.value
    branch = r[slots.TRANSFER] | taken << 3 if has_target else 0
    return r[slots.KIND] | branch << 4 | cpu.core.control(cpu.pe) << 8


@interpreted
def _request(cpu: Cpu, _: int, request: int, op: Op) -> int:
    r, ring = cpu.r, _ring(cpu)
    RING.require(request <= 2, "acrc", "request 0, 1 or 2", request)
    if ring < (least := 2 if request == 1 else 1):
        if not cpu.allowed & PLACEMENT:
            RING.fail(f"acrc {request}", f"ring {least} or above", f"ring {ring}")
        depart(cpu, PLACEMENT)
    served = cpu.core.serve(cpu.pe, request)
    if not r[slots.LACKS] & slots.BLOCK:
        r[slots.LACKS] |= slots.NO_REQUEST
    if not served:
        pc, r[slots.PC] = r[slots.PC] & WORD_MASK, wrap(r[slots.PC] + op.length)
        raise Trap(Fault(REQUEST, actual=f"request {request}", pc=pc, tag=request))
    return 0


@interpreted
def _enter(cpu: Cpu, _: int, __: int, op: Op) -> int:
    NO_TRAP.fail()


@interpreted
def _assert(cpu: Cpu, value: int, _: int, op: Op) -> int:
    ASSERT.require(value)
    return 0


@interpreted
def _break(cpu: Cpu, _: int, tag: int, op: Op) -> int:
    raise Trap(Fault(BREAKPOINT, actual=f"tag {tag}", tag=tag))


def _fence(cpu: Cpu, _: int, __: int, op: Op) -> int:
    cpu.r[slots.RESERVATION] = 0
    return 0


def _retire(cpu: Cpu, _: int, __: int, op: Op) -> int:
    return 0


@interpreted
def _invalidate(cpu: Cpu, _: int, __: int, op: Op) -> int:
    RING.require(not _ring(cpu), "tlb", "ring 0", f"ring {_ring(cpu)}")
    return 0


@interpreted
def _invalidate_address(cpu: Cpu, address: int, _: int, op: Op) -> int:
    _invalidate(cpu, address, 0, op)
    if extend(address, 48) != address:
        CANONICAL.fail(address=address & WORD_MASK)
    return 0


@interpreted
def _invalidate_space(cpu: Cpu, space: int, _: int, op: Op) -> int:
    _invalidate(cpu, space, 0, op)
    SPACE.require(not space >> 16, "tlb.ia", range(1 << 16), space & WORD_MASK)
    return 0


def _upkeep(match: int, *texts: str) -> Iterator[ScalarForm]:
    """Instructions that only retire, in the order of their bits 23:20."""
    for function, text in enumerate(texts):
        operand = "" if text.endswith("iall") else " {SrcL}"
        yield _system(text + operand, function << 20 | match, _retire)


_NUMBER, _LONG_NUMBER = bits("SSR_ID", (20, 12)), bits("SSR_ID", (36, 12), (4, 12))

FORMS = (
    _getter("ssrget {SSR_ID}, ->{RegDst}", 0x003B, _get, _NUMBER, mode="SSR_ID"),
    _system("ssrset {SrcL}, {SSR_ID}", 0x103B, _swap, _NUMBER, mode="SSR_ID"),
    _system("ssrswap {SrcL}, {SSR_ID}, ->{RegDst}", 0x203B, _swap, _NUMBER, mode="SSR_ID"),
    _getter("hl.ssrget {SSR_ID}, ->{RegDst}", long(0x003B), _get, _LONG_NUMBER, mode="SSR_ID"),
    _system("hl.ssrset {SrcL}, {SSR_ID}", long(0x103B), _swap, _LONG_NUMBER, mode="SSR_ID"),
    _getter("c.ssrget {SSRID}, ->t", 0x802C, _get,
            bits("SSRID", (6, 5), values=(0, 1, _TIME)), mode="SSRID", destination=TO_T),
    _system("lsrget {LSR_ID}, ->{RegDst}", 0x303B, _get_local,
            bits("LSR_ID", (20, 12)), mode="LSR_ID", needs=SCALAR | slots.BLOCK),

    _system("acrc {RST_Type}", 0x302B, _request, bits("RST_Type", (20, 4)),
            immediate="RST_Type", traits=ScalarTrait.leaves | ScalarTrait.requests),
    _trapping("acre {RRA_Type}", 0x100302B, _enter, bits("RRA_Type", (20, 4), values=range(2))),
    _system("assert {SrcL}", 0x102B, _assert),
    _trapping("ebreak {imm4}", 0x10102B, _break, bits("imm4", (24, 4))),
    _trapping("c.ebreak {imm5}", 0xC02C, _break, bits("imm5", (6, 5))),
    _system("fence.d {PRED_IMM}, {SUCC_IMM}", 0x202B, _fence,
            bits("PRED_IMM", (24, 4)), bits("SUCC_IMM", (20, 4))),
    _system("fence.i", 0x1000202B, _fence),

    *_upkeep(0x002B, "bse", "bwe", "bwi", "bwt"),
    *_upkeep(0x402B, "bc.iva", "bc.iall"),
    *_upkeep(0x502B, "ic.iva", "ic.iall"),
    *_upkeep(0x602B, "dc.iva", "dc.iall", "dc.cva", "dc.civa", "dc.isw", "dc.csw", "dc.cisw",
             "dc.zva"),
    _system("tlb.ia {SrcL}", 0x702B, _invalidate_space),
    _system("tlb.iv {SrcL}", 0x10702B, _invalidate_address),
    _system("tlb.iav {SrcL}", 0x20702B, _invalidate_address),
    _system("tlb.iall", 0x30702B, _invalidate),
)  # fmt: skip
