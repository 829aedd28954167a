"""The compiler's process: it reads Jobs, keeps their object code in the cache, and prints it."""

import os
import pickle
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from llvmlite import binding

from ptosim.engine.native import cache
from ptosim.engine.native.cache import SYMBOL, Job


def compile_job(job: Job) -> bytes:
    binding.initialize_native_target()
    binding.initialize_native_asmprinter()
    if job.entry:
        from ptosim.engine.native.frontend import lower

        # To set a bit by storing one byte would stall the next load of that word.
        binding.set_option("ptosim", "--combiner-reduce-load-op-store-width=false")
        module = lower(job)
    else:
        module = binding.parse_assembly(job.text, binding.create_context())
    target = binding.Target.from_triple(binding.get_process_triple())
    machine = target.create_target_machine(job.cpu, opt=3, reloc="pic", codemodel="small")
    module.triple, module.data_layout = target.triple, str(machine.target_data)
    for value in *module.functions, *module.global_variables:
        if value.name != SYMBOL and not value.is_declaration and not value.name.startswith("llvm."):
            value.linkage = "internal"
    module.verify()
    tuning = binding.create_pipeline_tuning_options(speed_level=3)
    tuning.loop_vectorization = tuning.loop_unrolling = job.tight
    passes = binding.create_pass_builder(machine, tuning)
    passes.getModulePassManager().run(module, passes)
    code: bytes = machine.emit_object(module)
    cache.write(job.key, code)
    return code


@contextmanager
def _alone(job: Job) -> Iterator[None]:
    """An entry takes many seconds, so processes that share a cache leave it to the first."""
    with ExitStack() as stack:
        if job.entry:
            with suppress(OSError, ImportError):
                import fcntl

                cache.directory().mkdir(parents=True, exist_ok=True)
                lock = stack.enter_context((cache.directory() / f"{job.key}.lock").open("w"))
                fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def main() -> None:
    objects = []
    for job in pickle.load(sys.stdin.buffer):
        # Numba has only to give LLVM's text. The work that counts is done once, on the whole.
        os.environ.update(NUMBA_OPT="0", NUMBA_CPU_NAME=job.cpu, NUMBA_CPU_FEATURES="")
        with _alone(job):
            objects.append(cache.read(job.key) or compile_job(job))
    pickle.dump(objects, sys.stdout.buffer)


if __name__ == "__main__":
    main()
