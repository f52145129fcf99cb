import os
import threading
from pathlib import Path

os.environ["QT_QPA_PLATFORM"] = "offscreen"

import pytest

import resources
from core.cases import Case, CaseReader
from core.settings import Settings

SHARED_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


@pytest.fixture(scope="session")
def shared_data():
    if not SHARED_DATA.is_dir():
        pytest.skip("the real photos in ../shared/data are not here")
    return SHARED_DATA


@pytest.fixture(scope="session")
def sample():
    return lambda name: next(resources.SAMPLES.rglob(f"{name}.jpg"))


@pytest.fixture(scope="session")
def request_for(sample):
    """Builds a request from the names of two sample photos, with predicted masks."""
    reader = CaseReader()

    def build(model="ivory-in-grey-tee", garment="riviera-tee", **settings):
        return reader.request(Case(sample(model), sample(garment)), Settings(**settings))

    return build


@pytest.fixture(autouse=True)
def no_leaked_threads():
    yield
    assert [thread.name for thread in threading.enumerate() if thread.name.startswith(("device", "cpu", "disk"))] == []
