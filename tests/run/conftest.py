import pytest

from ptosim.engine.native.tiers import Tier, forced


@pytest.fixture(params=[Tier.python, Tier.compiled], ids=lambda tier: tier.name)
def tier(request):
    with forced(request.param):
        yield request.param
