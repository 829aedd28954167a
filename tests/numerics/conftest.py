import pytest

from ptosim.engine import numerics


@pytest.fixture(autouse=True)
def exact():
    with numerics.exact():
        yield
