"""Compiled code gives what Python gives under 0.59.0."""

from itertools import pairwise

import numpy as np
import pytest

from ptosim.engine import asm, loader, revisions
from ptosim.engine.native.tiers import Tier, forced
from ptosim.engine.run.process import Launch
from ptosim.engine.state.options import TileLifetime
from tests.replay.test_tiers import assert_same, snapshot
from tests.revisions.driver import Later, bundle
from tests.revisions.test_cells import on_cells
from tests.revisions.test_masks import LOADED, masked, transfer

ROUNDS, SHAPE = 20, "<Row=4, Col=8, FP32"
CUBE = "B.DATR ND2M16, DTYPE_NONE, Null; B.DIM 2, ->lb0; B.DIM 4, ->lb1"
PROGRAMS = {
    "last uses": (
        f"TLOAD {SHAPE}>, [zero], ->t<128B>; TLOAD {SHAPE}, PE0>, [zero], ->S1<128B>;"
        f"TADD {SHAPE}>, t#1.reuse, t#1, ->t<128B>; TSUB {SHAPE}>, t#2, t#1, ->u<128B>;"
        f"TSTORE {SHAPE}>, u#1, [zero]; TSTORE {SHAPE}>, S1, [zero];"
    ),
    "a product of a parent": (
        f"BSTART.TLSU TLOAD, FP32; {CUBE}; B.IOT mask=1111, last, ->t<256B>;"
        "B.ASSEMBLE 1, 0, zero, 0, 1;"
        f"BSTART.TLSU TLOAD, FP32; {CUBE}; B.IOT t#1.reuse, mask=1111, last;"
        "B.ASSEMBLE 0, 1, zero, 1, 1;"
        "TLOAD <Row=3, Col=4, FP32, PE0>, [zero], ->S1<128B>;"
        "TMATMUL <M=4, N=3, K=4, FP32>, t#1, S1, ->u<256B>;"
    ),
    "conversions": (
        f"TLOAD {SHAPE}>, [zero], ->t<128B>;"
        + "".join(
            bundle(
                f"TCVT {source}", (8, 4, 8), f"B.IOT t#1, mask=1111, last, ->t<{size}B>;", datr=to
            )
            for source, to, size in (
                ("FP32", "FP32, Null, RNE", 128),
                ("FP32", "FP64, Null", 256),
                ("FP64", "S32, Null, RTM", 128),
                ("S32", "TF32, Null", 128),
                ("TF32", "FP32, Null", 128),
            )
        )
        + f"TSTORE {SHAPE}>, t#1, [zero]; addi a0, 77, ->a0; scvtf.sd2fh a0, ->a1;"
        "fcvtz.fh2ub a1, ->a2;"
    ),
    "cells": (
        f"BSTART.TLSU TLOAD, FP32; {CUBE}; B.IOT mask=1111, last, ->t<128B>;"
        + "".join(
            bundle(
                f"TCVT {source}",
                (2, 4),
                "B.IOT t#1, mask=1111, last, ->t<128B>;",
                datr=f"{to}, Null",
            )
            for source, to in pairwise(["FP32", "BF16", "E2M1X2", "FP16", "E4M3", "FP32"])
        )
        + f"BSTART.TLSU TSTORE, FP32; {CUBE.replace('ND2M16', 'M162ND')};"
        + "B.IOT t#1, mask=1111, last;"
    ),
    "an odd width": (
        bundle("TLOAD FP32", (5, 3, 5), "B.IOT mask=1111, last, ->t<128B>;")
        + bundle(
            "TCVT FP32", (5, 3, 5), "B.IOT t#1, mask=1111, last, ->t<128B>;", datr="FP16, Null"
        )
        + bundle("TSTORE FP16", (5, 3, 5), "B.IOT t#1, mask=1111, last;")
    ),
    "masks": (
        "addi a0, 5, ->a1; addi zero, 1, ->a0; add a1, a2, ->a2;"
        "BSTART.TEPL TEXPANDS, U32; B.DATR CUBE_M16, Null; B.DIM 2, ->lb0; B.DIM 2, ->lb2;"
        "B.IOT mask=1111, last, ->u<128B>; B.IOR [a2];"
        + masked("TEPL TEXPANDS, U32", 2, gprs="zero, a0", to="u<128B>")
        + ";BSTOP;"
    ),
    "masks that change": (
        "hl.lui 0x2545F491, ->t; madd a3, t#1, t#1, ->a3; srli a3, 9, ->a0; andi a0, 7, ->a0;"
        "addi a2, 4, ->a2; addi zero, 8, ->a1;"
        + "".join(
            f"BSTART.TLSU TLOAD, FP32; {CUBE}; B.IOT mask=1111, last, ->{to}<128B>; B.IOR [{at}];"
            for to, at in [("t", "zero, a1"), ("t", "a2, a1"), ("u", "a2, zero")]
        )
        + ";".join(
            masked(f"TEPL {name}, FP32", 2, sources, rows=4, to="u<128B>", **flags)
            for name, sources, flags in [
                ("TDIV", "t#1.reuse, t#2.reuse", {}),
                ("TLOG", "t#2.reuse", {"zero": 1}),
                ("TADD", "u#1.reuse, u#2", {"inverted": 1}),
            ]
        )
        + ";BSTOP;"
    ),
}
IN_MEMORY = {
    "TLOAD": transfer("TLOAD", "ND2M16", 2, LOADED),
    "TSTORE": transfer("TSTORE", "M162ND", 2, "t#1.reuse, mask=1111, last", 0),
    "MGATHER": masked("TLSU MGATHER, U32", 2, "t#1.reuse", gprs="a1, a0", zero=1),
    "MGATHER.ADD": masked(
        "TLSU MGATHER.ADD, U32", 2, "t#1.reuse, t#1.reuse", gprs="a1, a0", zero=1
    ),
}
CASES = [(name, x) for name in PROGRAMS for x in (TileLifetime.recycle, TileLifetime.last_use)]


def machine_with_data(lifetime):
    machine = Later("0.59.0", tile_lifetime=lifetime).machine
    machine.state.memory.write(0, np.arange(64, dtype=np.float32).tobytes())
    return machine


@pytest.mark.parametrize(("name", "lifetime"), [*CASES, ("last uses", TileLifetime.explicit)])
def test_a_dispatch(name, lifetime):
    text = (PROGRAMS[name] * ROUNDS).replace(";", "\n")
    commands, left = asm.read(text, revisions.named("0.59.0")).commands, []
    for tier in Tier.compiled, Tier.python:
        machine, singly = machine_with_data(lifetime), []
        with forced(tier):
            assert not machine.dispatch(commands, singly.append, "all", True, observe_many=len)
        if tier is Tier.compiled:
            assert len(singly) <= 1  # Python takes the last of a program
        left.append(snapshot(machine))
    assert_same(*left)


@pytest.mark.parametrize(("name", "lifetime"), CASES)
def test_a_fetched_program(name, lifetime):
    text, left = (PROGRAMS[name] * ROUNDS).replace(";", "\n"), []
    for tier in Tier.compiled, Tier.python:
        machine = machine_with_data(lifetime)
        machine.load(loader.load(text.encode(), "test.s", machine.revision), Launch())
        with forced(tier):
            outcome = machine.resume(max_steps=100_000)
        assert outcome.kind == "returned", outcome.fault
        if tier is Tier.compiled:
            left_over = outcome.bundles - outcome.compiled_bundles
            assert left_over <= 1
        left.append(snapshot(machine))
    assert_same(*left)


@pytest.mark.parametrize("name", IN_MEMORY)
def test_a_mask_and_an_address_that_change(name):
    start = (
        "hl.lui 0x2545F491, ->t; madd a3, t#1, t#1, ->a3; srli a3, 9, ->a0; addi a1, 4, ->a1;"
        "addi zero, 32, ->a2; BSTART.TEPL TEXPANDS, U32; B.DATR CUBE_M16, Null; B.DIM 2, ->lb0;"
        "B.DIM 2, ->lb2; B.IOT mask=1111, last, ->t<128B>; B.IOR [a2];"
    )
    text, left = (f"{start}{IN_MEMORY[name]}; BSTOP;" * ROUNDS).replace(";", "\n"), []
    for tier in Tier.compiled, Tier.python:
        machine = machine_with_data(TileLifetime.last_use)
        machine.load(loader.load(text.encode(), "test.s", machine.revision), Launch())
        with forced(tier):
            outcome = machine.resume(max_steps=100_000)
        assert outcome.kind == "returned", outcome.fault
        assert tier is Tier.python or outcome.bundles - outcome.compiled_bundles <= 1
        left.append(snapshot(machine))
    assert_same(*left)


@pytest.mark.full
def test_what_reads_its_gprs_gives_the_same_as_they_change():
    """Not all of it is replayed. Each result is stored, so that every round counts."""
    lb, cube = (2, 4, 2), "M322ND, DTYPE_NONE, Null"
    keep = bundle(
        "TSTORE U32", lb[:2], "B.IOT u#1.reuse, mask=1111, last", "B.IOR [a5, a4]", datr=cube
    )
    rounds = [
        on_cells("TCI U32", "", 256, lb, gprs="a0, a1"),
        on_cells("TUNPACK U32", "u#1.reuse", 256, gprs="a2"),
        on_cells("TPACK U32", "u#1, u#2", 256, gprs="a3"),
        on_cells("TANDS U32", "u#1", 256, lb, gprs="a6"),
        on_cells("MGATHER_ADD U32", "u#1.reuse, u#1.reuse", 256, lb, gprs="zero"),
        on_cells("MGATHER U32", "u#2", 256, lb, gprs="zero"),
    ]
    text = (
        "addi a0, 77, ->a0; xori a1, 1, ->a1; andi a0, 3, ->t; addi t#1, 0x100, ->a2;"
        "addi a1, 0x101, ->a3; addi zero, 8, ->a4; addi zero, 0x1c, ->a6;"
        + "".join(f"{each}; BSTOP; addi a5, 0x100, ->a5; {keep}; BSTOP;" for each in rounds)
    )
    commands, left = asm.read((text * ROUNDS).replace(";", "\n"), revisions.named("0.59.0")), []
    for tier in Tier.compiled, Tier.python:
        machine = machine_with_data(TileLifetime.recycle)
        with forced(tier):
            assert not machine.dispatch(commands.commands, id, "all", True, observe_many=len)
        left.append(snapshot(machine))
    assert_same(*left)
