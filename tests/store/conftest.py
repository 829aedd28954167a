from contextlib import ExitStack

import pytest

from ptosim.service.lab.service import Service
from ptosim.service.wire.limits import Limits
from tests.service.wire import InProcess


@pytest.fixture
def replica():
    """Makes services in this process. Those over one store share nothing else."""
    with ExitStack() as stack:
        yield lambda url, **limits: stack.enter_context(InProcess(Service(Limits(**limits), url)))


@pytest.fixture(params=["memory", "sqlite", "postgresql"])
def any_store(request, tmp_path):
    if request.param == "postgresql":
        return request.getfixturevalue("postgres").new_store()
    return "memory" if request.param == "memory" else f"sqlite:///{tmp_path}/store.db"
