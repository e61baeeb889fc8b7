import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def shared():
    """The folder with the real cohorts, networks and files, whose terms keep them out of the repository."""
    if not os.environ.get("NICKBIO_TEST_DATA"):
        pytest.skip("NICKBIO_TEST_DATA does not name the folder of real data")
    return Path(os.environ["NICKBIO_TEST_DATA"]).resolve()
