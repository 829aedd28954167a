"""A made-up revision: without TSUB, with a stricter TSORT, and with B.IOR at another opcode."""

from attrs import evolve

from ptosim.engine import numerics
from ptosim.engine.bundle import schema
from ptosim.engine.bundle.checks import one_of
from ptosim.engine.bundle.header import LB0
from ptosim.engine.isa.forms import Form
from ptosim.engine.revisions import v0_58_5
from ptosim.engine.revisions.change import Change
from ptosim.engine.state.fault import FaultCode, Rule

WIDTH = Rule("tsort.width", "A group is 16 or 32 wide.", "Toy", FaultCode.BundleControl)

(_IOR,) = (form for form in v0_58_5.REVISION.command_forms if form.mnemonic == "B.IOR")

TOY = v0_58_5.REVISION.revised(
    "toy",
    Change("no-tsub", "TSUB is gone.", removes=["TSUB"]),
    Change(
        "sort-width",
        "TSORT takes two widths, and ignores LB1 and LB2.",
        edits={"TSORT": lambda old: old.replacing(schema.DIMENSION, one_of(WIDTH, LB0, (16, 32)))},
    ),
    Change(
        "ior-moved",
        "B.IOR has another function code.",
        commands=[Form("B.IOR", 32, 0x7023, _IOR.build, **_IOR.fields)],
    ),
    Change(
        "counts-are-legality",
        "A wrong count of sources is a TileLegality.",
        rules=[evolve(schema.BINDINGS.sources, code=FaultCode.TileLegality)],
    ),
    Change("times", "TMUL is spelt TTIMES.", spellings={"TMUL": "TTIMES"}),
    Change("max-is-min", "A maximum is a minimum.", numerics={numerics.maximum: numerics.minimum}),
)
