"""Who gets a thread next."""

import asyncio
import threading
from collections import Counter
from functools import partial

from ptosim.service.lab.flight import Parcel
from ptosim.service.lab.queues import THREADS, THREADS_PER_OWNER, Queues
from tests.deploy.lab import until


def test_a_thread_that_comes_free_goes_to_an_owner_who_has_none():
    began, gate = [], threading.Semaphore(0)

    def work(owner):
        began.append(owner)
        assert gate.acquire(timeout=60)
        return owner

    async def serve():
        queues, owners = Queues(), [*"abcd" * 2 * THREADS_PER_OWNER, "e"]
        replies = [
            queues.add(Parcel(Counter(), each, 1), "", partial(work, each)) for each in owners
        ]
        try:
            until(lambda: len(began) == THREADS)
            assert Counter(began) == dict.fromkeys("abcd", THREADS_PER_OWNER)
            gate.release()
            until(lambda: len(began) > THREADS)
            assert began[THREADS:] == ["e"]
        finally:
            gate.release(len(owners))
        assert await asyncio.gather(*replies) == owners

    asyncio.run(serve())


def test_a_call_keeps_its_place_in_a_queue_when_its_caller_hangs_up():
    ran, gate = [], threading.Event()

    def work(number):
        assert number or gate.wait(60)
        ran.append(number)

    async def serve():
        queues = Queues()
        for number in range(20):
            queues.add(Parcel(Counter(), "a", 1), "session", partial(work, number)).cancel()
        assert not await queues.drain(0.01) and not ran
        gate.set()
        assert await queues.drain(60)
        assert ran == list(range(20)) and not queues.busy("a", "session")

    asyncio.run(serve())
