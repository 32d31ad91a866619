import pytest

from tests.support.traced import ASGI, WSGI, Server, needs


@pytest.fixture(scope="module")
def wsgi(process):
    with Server(WSGI) as server:
        yield server


@pytest.fixture(scope="module")
def asgi(process):
    needs("uvicorn")
    with Server(ASGI) as server:
        yield server
