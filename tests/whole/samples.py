"""Small whole programs, whose answers can be worked out by hand."""


def system_call(number, *setting):
    lines = ["BSTART.SYS", *setting, f"addi zero, {number}, ->x1", "acrc 1"]
    return "".join(f"    {line}\n" for line in lines)


def address(symbol, register):
    label = f".L{symbol}_{register}"
    return (
        f"{label}: addtpc %tpcrel_hi({symbol}), ->t",
        f"addi t#1, %tpcrel_lo({label}), ->{register}",
    )


def constants(**values):
    return [f"addi zero, {value}, ->{name}" for name, value in values.items()]


EXIT = system_call(93) + "    BSTOP\n"
"""With the status that is in a0."""

HELLO = (
    "_start:\n"
    + system_call(64, *constants(a0=1, a2=3), *address("text", "a1"))
    + system_call(93, "addi s0, 0, ->a0")
    + '    BSTOP\n.data\ntext: .ascii "hi\\n"\n.size text, 3\n'
)
"""Each PE prints `text`, and exits with s0."""

SUM = """\
sum:
    C.BSTART.STD
    addi zero, 0, ->a2
.Lnext:
    BSTART.STD COND, .Lnext
    lwi [a0, 0], ->t
    add a2, t#1, ->a2
    addi a0, 4, ->a0
    subi a1, 1, ->a1
    setc.ne a1, zero
    C.BSTART.STD RET
    swi a2, [a3, 0]
    addi a2, 0, ->a0
    c.setc.tgt ra
    C.BSTOP
.data
table: .word 1, 2, 3, 4
.size table, 16
total: .word 0
.size total, 4
"""
"""Returns the sum of a1 words from a0, and stores it at a3."""

FOREVER = "_start:\n    BSTART.STD DIRECT, _start\n    addi a0, 1, ->a0\n    BSTOP\n"

NESTED_FAULT = """\
_start:
    BSTART.STD DIRECT, outer
    setret .Lback, ->ra
.Lback:
    BSTOP
outer:
    FENTRY [ra ~ ra], sp!, 16
    BSTART.STD DIRECT, inner
    setret .Lagain, ->ra
.Lagain:
    FRET.STK [ra ~ ra], sp!, 16
inner:
    C.BSTART.STD
    addi zero, 1, ->a0
    lwi [a0, 0], ->a1
    BSTOP
"""
"""Line 15 loads from an odd address, two calls deep."""

PE_NUMBER = "_start:\n    C.BSTART.STD\n    ssrget 0x802, ->s0\n" + EXIT
"""Line 3 makes two departures: `placement` and `peid`."""

COPY = (
    "_start:\n"
    + system_call(56, "subi zero, 100, ->a0", *address("source", "a1"), *constants(a2=0))
    + system_call(63, *address("buffer", "a1"), *constants(a2=64))
    + system_call(
        56, "addi a0, 0, ->s0", "subi zero, 100, ->a0", *address("result", "a1"), *constants(a2=66)
    )
    + system_call(64, *address("buffer", "a3"), "addi a3, 0, ->a1", "addi s0, 0, ->a2")
    + system_call(93, *constants(a0=0))
    + '    BSTOP\n.data\nsource: .asciz "/build/src.bin"\nresult: .asciz "/build/res.bin"\n'
    + "buffer: .zero 64\n"
)
"""Copies up to 64 bytes from one file to another, by the paths of a build machine."""

DEADLOCK = """\
_start:
    BSTART.TLSU TLOAD, FP32
    C.B.DIMI 2, ->lb0
    C.B.DIMI 2, ->lb1
    B.DATR ND2M16, Zero
    B.IOT mask=1111, last, ->t<128B>
    B.IOR [a0,a1],[]
    BSTART.CUBE TMATMUL, FP32
    B.FPATR 0, 0, 0, 0, 0, 0, 0, 0, 0, 0
    C.B.DIMI 2, ->lb0
    C.B.DIMI 2, ->lb1
    C.B.DIMI 2, ->lb2
    B.IOS S3, mask=1111
    B.IOT t#1, mask=1111, last, ->m<128B>
    BSTOP
"""
"""Every PE needs S3, which none publishes."""
