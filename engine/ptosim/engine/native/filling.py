"""Filling the cache ahead of time."""

import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from ptosim.engine.native import cache, entries, kernels, tiers
from ptosim.engine.native.cache import AVX2, AVX512, Job


def fill(work: Callable[[], object]) -> tuple[int, int]:
    """With every entry that has been imported, and every kernel that `work` calls.

    Gives how many were compiled, and how many were there already.
    """
    cache.directory().mkdir(parents=True, exist_ok=True)
    tempfile.TemporaryFile(dir=cache.directory()).close()
    before = _present()
    jobs = [each.job() for each in entries.ENTRIES]
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(_keep, jobs))
    with tiers.forced(tiers.Tier.compiled):
        work()
    # A cache may be filled on a machine with AVX-512 and used on one without, or the reverse.
    own = cache.cpu(avx512=True)
    for cpu in (AVX2, AVX512) if own in (AVX2, AVX512) else [own]:
        jobs += [kernels.job_of(loop, cpu) for loop in kernels.CODES]
    keys = set(map(_keep, jobs))
    return len(keys - before), len(keys & before)


def _present() -> set[str]:
    files: list[Path] = [file for each in cache.directories() for file in each.glob("*.o")]
    return {file.stem for file in files if cache.read(file.stem)}


def _keep(job: Job) -> str:
    if not cache.read(job.key):
        tiers.compile_now(job)
    if not cache.read(job.key):
        raise OSError("a file could not be written")
    return job.key
