from tests.client.conftest import client, session, url  # noqa: F401
from tests.service.conftest import api, rest  # noqa: F401
