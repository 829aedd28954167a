"""Assembly, loaded and run on a machine of its own."""

from ptosim.engine import loader
from ptosim.engine.isa.departures import departures
from ptosim.engine.isa.registers import GPR_NAMES
from ptosim.engine.revisions import DEFAULT
from ptosim.engine.run.machine import Machine
from ptosim.engine.run.process import Launch
from ptosim.engine.state.options import Options


class Run:
    def __init__(self, text, allow="", pes=1, memory_limit=1 << 64, **launch):
        self.machine = Machine(Options(allow=departures(allow.split())), DEFAULT, memory_limit)
        self.image = loader.load(text.encode(), "test.s", DEFAULT)
        self.machine.load(self.image, Launch(tuple(range(pes)), **launch))

    def go(self, max_steps=1_000_000, **options):
        return self.machine.resume(max_steps, **options)

    def address(self, symbol):
        return self.image.symbols[symbol].address

    def read(self, symbol, length):
        return self.machine.state.memory.read(self.address(symbol), length)

    def gpr(self, name, pe=0):
        return self.machine.state.scalars[pe].gprs[GPR_NAMES.index(name)]


def address(symbol, register):
    return f"1: addtpc %tpcrel_hi({symbol}), ->t\naddi t#1, %tpcrel_lo(1b), ->{register}\n"


def call(number, *arguments, keep=None, number_in="x1"):
    """A system call. An argument is a number, a symbol's address or a register."""
    text = "C.BSTART.STD\n"
    for place, argument in enumerate(arguments):
        if argument in GPR_NAMES:
            text += f"c.movr {argument}, ->a{place}\n"
        elif isinstance(argument, str):
            text += address(argument, f"a{place}")
        else:
            text += f"hl.lis {argument}, ->a{place}\n"
    text += f"addi zero, {number}, ->{number_in}\nC.BSTART.SYS\nacrc 1\nC.BSTART.STD\n"
    return text + (f"c.movr a0, ->{keep}\n" if keep else "")
