import os
import threading
from pathlib import Path

os.environ["QT_QPA_PLATFORM"] = "offscreen"
if "PYTEST_XDIST_WORKER" in os.environ:  # or the workers' threads wait on one another
    os.environ["OMP_NUM_THREADS"] = "1"

import pytest
from PIL import Image

import resources
from core.cases import Case, CaseReader
from core.images import save_image
from core.masks.parts import Part
from core.rendering.samples import SAMPLES
from core.rendering.scenes import Outfit, Product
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


@pytest.fixture(scope="session")
def viton(tmp_path_factory):
    """Two rendered pairs, laid out as VITON-HD is."""
    root, names = tmp_path_factory.mktemp("viton"), ("00001_00", "00002_00")
    for name, model in zip(names, ("ivory-in-grey-tee", "umber-in-white-tank"), strict=True):
        figure = SAMPLES[f"models/{model}"]
        worn, alone = (each.render((384, 512)) for each in (figure, Product(Outfit(figure.outfit.top))))
        parse = Image.fromarray((worn.labels == Part.UPPER).astype("uint8") * 5).convert("P")
        parse.putpalette([200, 100, 0] * 256)
        for part in ("train", "test"):
            save_image(root / part / "image" / f"{name}.jpg", worn.pixels)
            save_image(root / part / "cloth" / f"{name}.jpg", alone.pixels)
            (root / part / "image-parse-v3").mkdir(exist_ok=True)
            parse.save(root / part / "image-parse-v3" / f"{name}.png", bits=8)
            (root / f"{part}_pairs.txt").write_text("{0}.jpg {1}.jpg\n{1}.jpg {0}.jpg\n".format(*names))
    return root


@pytest.fixture(autouse=True)
def own_folders(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("TRYON_HOME", str(tmp_path_factory.mktemp("home")))


@pytest.fixture(autouse=True)
def no_leaked_threads():
    yield
    assert [thread.name for thread in threading.enumerate() if thread.name.startswith(("device", "cpu", "disk"))] == []
