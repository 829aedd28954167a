"""`python -m benchmarks [SUBJECT…]`. A subject is a module here whose `rows()` yields Rows."""

import argparse
import importlib
import inspect
import os
import pkgutil

import benchmarks
from benchmarks.timing import print_table

HELPERS = {"__main__", "programs", "timing", "workloads"}


def main() -> None:
    subjects = sorted({each.name for each in pkgutil.iter_modules(benchmarks.__path__)} - HELPERS)
    parser = argparse.ArgumentParser("python -m benchmarks")
    parser.add_argument("chosen", nargs="*", metavar="SUBJECT", help=", ".join(subjects))
    chosen = parser.parse_args().chosen or subjects
    if unknown := set(chosen) - set(subjects):
        parser.error(f"no subject {min(unknown)}; there are {', '.join(subjects)}")
    os.environ["PTOSIM_LOG_LEVEL"] = "warning"  # a server's log would break up the tables
    for name in chosen:
        subject = importlib.import_module(f"benchmarks.{name}")
        print_table(str(inspect.getdoc(subject)).splitlines()[0], subject.rows())


if __name__ == "__main__":
    main()
