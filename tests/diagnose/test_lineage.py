"""What an effect says of its result's elements, held to what its kernel does."""

import random
from collections import defaultdict

import numpy as np
import pytest

from ptosim.engine.bundle import compute, lineage
from ptosim.engine.bundle.run import Run
from ptosim.engine.isa.layouts import StorageKind
from ptosim.engine.native.host import exact
from ptosim.engine.state.tile import Tile
from tests.conformance.cases import load, program, set_up
from tests.service.wire import InProcess

STEERED = {"TSORT", "TMRGSORT", "TSEL", "TPERMUTE", "TSHUF", "TSCATTER"}
"""Other elements decide which one is moved, so it is enough that the result is that one."""


def region(term):
    return np.ix_(*(x if isinstance(x, range) else [x] for x in (term.rows, term.columns)))


def check(name, run, chance):
    """Mix up all the elements that are said not to matter. Says whether anything was said."""
    sources = lineage.sources_of(run)
    results = run.tiles[len(sources) :]
    packed = any(x.storage_kind is StorageKind.Predicate and x.role != "mask" for x in sources)
    if packed or not (results and results[0].valid.size):
        return False
    element = tuple(map(chance.randrange, results[0].valid.shape))
    terms = lineage.of(run.plan.kernel)(run, 0, *element)
    if terms is None or not results[0].valid_defined[element]:
        return False
    found, data_type = int(results[0].valid[element]), results[0].descriptor.data_type
    for address, offset in (each for each in terms if isinstance(each, lineage.Loaded)):
        first = offset * data_type.bits
        word = int.from_bytes(run.memory.read(address + first // 8, 8), "little")
        assert word >> first % 8 & data_type.ones == found, name
    parts = [each for each in terms if isinstance(each, lineage.Elements) and each.pe is None]
    if name in STEERED:
        moved = [x for x in parts if sources[x.slot].data_type is data_type and x.rows is not None]
        whole = name in ("TPERMUTE", "TSHUF") and (len(moved) != 1 or data_type.bits > 8)
        held = [run.tiles[x.slot].valid[region(x)].ravel().tolist() for x in moved]
        assert whole or not found or [found] in held, name
        return True
    tiles = list(run.tiles)
    for source in sources:
        tile = tiles[source.slot]
        bits, others = tile.bits.copy(), np.array(tile.valid_defined)
        for term in (each for each in parts if each.slot == source.slot):
            others[region(term)] = False
        valid = bits[: len(others), : others.shape[1]]
        valid[others] = np.roll(valid[others], 1)
        tiles[source.slot] = Tile(tile.descriptor, bits, tile.defined)
    again = Run(run.state, run.part, run.plan, tiles, run.scalars, run.company)
    again.memory, again.active = run.memory.fork(), run.active
    with exact():
        run.plan.kernel(again)
    assert again.tiles[len(sources)].valid[element] == found, name
    return True


@pytest.mark.parametrize(
    "name", ["convert", "elementwise", "matrix", "memory", "move", "reduce-expand"]
)
def test_an_element_depends_on_no_more_than_is_said(name, monkeypatch):
    legal = defaultdict(list)
    for case in load(name):
        if "commands" in case and not (
            case["expect"].get("unspecified") or case["expect"]["fault"]
        ):
            legal[case["op"]].append(case)
    runs, told, chance, caller = [], set(), random.Random(name), InProcess()

    def noting(state, work, *more):
        runs.extend(work)
        return compute.compute(state, work, *more)

    monkeypatch.setattr("ptosim.engine.bundle.commit.compute", noting)
    for operation, cases in legal.items():
        for case in chance.sample(cases, min(len(cases), 4)):
            runs.clear()
            set_up(caller, case).dispatch(**program(case))
            if sum(check(operation, run, chance) for run in runs * 3):
                told.add(operation)
    no_tile = {"TSTORE", "MSCATTER", "MSCATTER_MASK", "TPREFETCH"}
    assert legal.keys() - told <= {"MGATHER_CAS", "TIMG2COL", *no_tile}
