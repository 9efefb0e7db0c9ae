import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from support.projects import Project, unavailable

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture
def project(tmp_path):
    return Project.example(tmp_path / "project")


@pytest.fixture(scope="session")
def corpora():
    folder = os.environ.get("GMA_CORPORA")
    if not folder or not Path(folder).is_dir():
        unavailable("GMA_CORPORA does not name a folder of conformance corpora; see docs/development.md")
    return Path(folder).resolve()


@pytest.fixture
def datahub(tmp_path, corpora):
    """All of DataHub's models, with its entity registry."""
    config = f"models: [{corpora}/datahub/pegasus]\nentityRegistry: {corpora}/datahub/entity-registry.yml\n"
    return Project(tmp_path / "datahub").write("gma.yaml", config)
