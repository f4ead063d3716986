import os

import pytest
from hypothesis import HealthCheck, settings

pytest.register_assert_rewrite("tests.support")

from tests.support import Folder  # noqa: E402

# `make fuzz` sets FUZZ to a number of examples. Without it the properties are seeded and quick.
FUZZ = int(os.environ.get("FUZZ", 0))
settings.register_profile(
    "project",
    max_examples=FUZZ or 150,
    derandomize=not FUZZ,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("project")


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path / "pkg").write({".keep": ""})
