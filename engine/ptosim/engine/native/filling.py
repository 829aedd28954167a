"""Filling the cache ahead of time."""

import pkgutil
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from pathlib import Path

import ptosim.engine
from ptosim.engine.native import cache, entries, kernels, tiers
from ptosim.engine.native.cache import AVX2, AVX512, Job


def fill(work: Callable[[], object]) -> tuple[int, int]:
    """With every entry, and every kernel that `work` calls.

    Gives how many were compiled, and how many were there already.
    """
    cache.directory().mkdir(parents=True, exist_ok=True)
    tempfile.TemporaryFile(dir=cache.directory()).close()
    before, jobs = _present(), entry_jobs()
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(keep, jobs))
    with tiers.forced(tiers.Tier.compiled):
        work()
    # A cache may be filled on a machine with AVX-512 and used on one without, or the reverse.
    own = cache.cpu(avx512=True)
    for cpu in (AVX2, AVX512) if own in (AVX2, AVX512) else [own]:
        jobs += [kernels.job_of(loop, cpu) for loop in kernels.CODES]
    keys = set(map(keep, jobs))
    return len(keys - before), len(keys & before)


def entry_jobs() -> list[Job]:
    """An entry may stand on any floor of the engine, and is known once its module is imported."""
    for module in pkgutil.walk_packages(ptosim.engine.__path__, "ptosim.engine."):
        if not module.name.startswith(__package__):
            import_module(module.name)
    return [each.job() for each in entries.ENTRIES]


def _present() -> set[str]:
    files: list[Path] = [file for each in cache.directories() for file in each.glob("*.o")]
    return {file.stem for file in files if cache.read(file.stem)}


def keep(job: Job) -> str:
    """See that the cache has it. Gives its key."""
    if not cache.read(job.key):
        tiers.compile_now(job)
    if not cache.read(job.key):
        raise OSError("a file could not be written")
    return job.key
