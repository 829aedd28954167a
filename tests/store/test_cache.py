"""`cache_bytes` is a bound on real RAM, so the cache must know what a session takes."""

import gc
import tracemalloc

import pytest

ADD = {"op": "TADD", "data_type": "U32", "lb0": 16, "lb1": 16}
ADD["tile_bindings"] = [
    {"source0": "u#1", "source1": "t#1", "destination_hand": "U", "destination_size": 1024}
]
PROGRAM = "C.BSTART.STD\n" + "".join(f"at{n}: addi a0, {n}, ->a0\n" for n in range(300))


def empty(api):
    api.session()


def page(api):
    api.session().write_memory(address=0, data=b"1")


def tiles(api, lifetime="recycle"):
    session = api.session(tile_lifetime=lifetime)
    for hand in "TU":
        session.allocate_tile(hand=hand, data_type="U32", values=[[1] * 16] * 16)
    assert not session.dispatch(bundles=[ADD] * 12).get("fault")


def live_tiles(api):
    tiles(api, "last_use")


def program(api):
    api.session().load_program(assembly=PROGRAM)


@pytest.mark.parametrize("make", [empty, page, tiles, live_tiles, program])
def test_the_cache_counts_what_sessions_take_or_a_little_more(make, replica, tmp_path):
    api = replica(f"sqlite:///{tmp_path}/store.db")
    for _ in range(2):  # what the first calls build is kept for all sessions
        make(api)
    _, before = api.service.sessions.resident()
    gc.collect()
    tracemalloc.start()
    try:
        for _ in range(8):
            make(api)
        gc.collect()
        taken, _ = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    _, after = api.service.sessions.resident()
    # The count allows for what the allocator wastes, which tracemalloc does not see.
    assert taken <= after - before <= 1.75 * taken
