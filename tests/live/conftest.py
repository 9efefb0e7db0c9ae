import pytest
from support.stacks import Stack

from gma_infra.sandbox.servers import Servers


@pytest.fixture(scope="session")
def servers(tmp_path_factory):
    """One broker and one registry for each test process."""
    shared = Servers(tmp_path_factory.mktemp("servers"))
    yield shared
    shared.down()


@pytest.fixture
def endpoints(servers):
    return servers.up()[0]


@pytest.fixture
def stack(project, endpoints):
    """The example, committed and not yet deployed."""
    project.commit()
    return Stack(project, endpoints)


@pytest.fixture
def deployed(stack):
    stack.up().ok()
    return stack


@pytest.fixture
def other_endpoints(tmp_path_factory):
    other = Servers(tmp_path_factory.mktemp("other-servers"))
    yield other.up()[0]
    other.down()
