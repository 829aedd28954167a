"""Object code on disk, each file named by a hash of what it was made from, and its loading."""

import os
import platform
import sys
import tempfile
import threading
from contextlib import suppress
from functools import cache
from hashlib import sha256
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from llvmlite.binding import LLJIT

SYMBOL = "ptosim_main"
"""The one function that an object exports."""

AVX2, AVX512 = "x86-64-v3", "x86-64-v4"

_RECIPE = 1
"""Raise it when `compiler` or `frontend` would make other code of the same source."""
_DIGEST_BYTES = sha256().digest_size
_LINKING = threading.Lock()
_LINKED: list[object] = []
"""Code is unloaded when its library is collected, and compiled callers hold bare addresses."""


class Job(NamedTuple):
    """What to compile: LLVM's text, or the function of an entry, as `module:name`."""

    key: str
    cpu: str
    text: str = ""
    entry: str = ""
    tight: bool = False
    """LLVM is to unroll and vectorise its loops. A kernel comes with its vectors."""


@cache
def cpu(avx512: bool) -> str:
    """A level of the architecture, and not the host's model, so that a cache can move.

    Only kernels gain from AVX-512.
    """
    features = import_module("numpy._core._multiarray_umath").__cpu_features__
    if not features.get("SSE2"):
        return "generic"
    if avx512 and features.get("AVX512_SKX"):
        return AVX512
    level3 = "AVX2", "FMA3", "F16C", "POPCNT"  # no processor has these without the rest
    return AVX2 if all(map(features.get, level3)) else "x86-64"


def key_of(source: str, cpu: str) -> str:
    facts = f"{_RECIPE} {sys.platform} {platform.machine()} {cpu} {source}"
    return sha256(facts.encode()).hexdigest()[:32]


def directories() -> list[Path]:
    """All are read, and the first is written."""
    usual = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"), "ptosim")
    named = [each for each in os.environ.get("PTOSIM_CACHE", "").split(os.pathsep) if each]
    return list(map(Path, named)) or [Path(os.environ.get("NUMBA_CACHE_DIR") or usual)]


def directory() -> Path:
    return directories()[0]


def read(key: str) -> bytes | None:
    """A file that is damaged, or that was made for another key, is as good as none."""
    for folder in directories():
        with suppress(OSError):
            stored = (folder / f"{key}.o").read_bytes()
            if stored == _sealed(key, code := stored[:-_DIGEST_BYTES]):
                return code
    return None


def write(key: str, code: bytes) -> None:
    """Where nothing can be written, each process compiles anew."""
    with suppress(OSError):
        directory().mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=directory()) as staging:
            (staged := Path(staging, key)).write_bytes(_sealed(key, code))
            staged.replace(directory() / f"{key}.o")


def _sealed(key: str, code: bytes) -> bytes:
    return code + sha256(key.encode() + code).digest()


def link(code: bytes) -> int:
    """Load an object for good, and give its function's address."""
    from llvmlite.binding import JITLibraryBuilder

    with _LINKING:
        builder = JITLibraryBuilder().add_object_img(code).add_current_process()
        library = builder.export_symbol(SYMBOL).link(_linker(), str(len(_LINKED)))
        _LINKED.append(library)
        return int(library[SYMBOL])


def has_linked() -> bool:
    return bool(_LINKED)


@cache
def _linker() -> "LLJIT":
    from llvmlite import binding

    binding.initialize_native_target()
    binding.initialize_native_asmprinter()
    return binding.create_lljit_compiler(use_jit_link=True)
