"""Sound programs give no warning."""

import runpy
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import pytest

from ptosim.client import connect
from ptosim.engine.native.tiers import Tier, forced
from tests.programs import program
from tests.shared import present, records, shared

EXAMPLES = Path(__file__).parents[2] / "examples"
CASES = "programs/cases.jsonl"
RUNS = records(CASES) if present(CASES) else [{"name": "missing"}]
OF_THE_FILE = "departure.", "load.other-revision"
"""What is said of a toolchain, whether or not the run is watched."""
HERE = connect()


@pytest.fixture(params=[Tier.python, pytest.param(Tier.compiled, marks=pytest.mark.full)])
def tier(request):
    with forced(request.param):
        yield


def assert_silent(file, **options):
    result = HERE.exec(file, warnings=True, **options)
    assert result.passed, str(result)
    assert [each for each in result.warnings if not each.id.startswith(OF_THE_FILE)] == []


@pytest.mark.parametrize("path", sorted(EXAMPLES.glob("*.s")), ids=lambda path: path.name)
def test_looped_examples(path, tier):
    assert_silent(path)


@pytest.mark.parametrize("path", sorted(EXAMPLES.glob("*.py")), ids=lambda path: path.name)
def test_unrolled_examples(path, tier):
    example, results = SimpleNamespace(**runpy.run_path(path)), []
    given, session = example.inputs(**example.SMALL), HERE.create_session(tile_lifetime="recycle")
    run = partial(session.run, warnings=True)
    session.run = lambda *arguments, **options: results.append(run(*arguments, **options))
    example.check(example.run(session, example.build(*given), *given), *given)
    assert results and [each.warnings for each in results if each.warnings] == []


@pytest.mark.parametrize("path", sorted(EXAMPLES.glob("scenarios/*.yaml")), ids=lambda x: x.name)
def test_scenarios(path):
    assert HERE.run_scenarios(path, deny="all").passed


def marked(run):
    """Only the runs with strings are in the quick suite."""
    quick = run.get("call") in ("printf", "memchr")
    return pytest.param(run, marks=[] if quick else [pytest.mark.full], id=run["name"])


@pytest.mark.parametrize("run", list(map(marked, RUNS)))
def test_compiled_programs(run, tier):
    shared(CASES)
    memory = {int(at, 16): bytes.fromhex(data) for at, data in run.get("memory", {}).items()}
    options = {name: run[name] for name in run.keys() & {"pes", "call", "gprs"}}
    assert_silent(program(f"{run['program']}.elf"), memory=memory, **options)


@pytest.mark.parametrize("name", ["matmul_reuseB.diss", "group_token.diss", "group_token.o"])
@pytest.mark.full
def test_listings_and_objects(name, tier):
    assert_silent(program(name))
