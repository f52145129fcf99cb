import pytest
import torch

from core.images import save_image
from core.masks.parts import Joint
from core.rendering.catalog import random_figure, random_garment
from studio.cli import main


@pytest.fixture(scope="session")
def data(tmp_path_factory):
    """A training folder of rendered figures."""
    folder = tmp_path_factory.mktemp("data")
    lines = ["photo," + ",".join(f"{joint.name.lower()}_{axis}" for joint in Joint for axis in "xy")]
    for seed in range(2):
        figure = random_figure(seed, (240, 320))
        save_image(folder / f"people/train/{seed}.jpg", figure.pixels)
        save_image(folder / f"people/train/{seed}.png", figure.labels)
        save_image(folder / f"people/unlabelled/{seed}.jpg", figure.pixels)
        save_image(folder / f"garments/shirt/{seed}.jpg", random_garment(seed, (240, 320)).pixels)
        lines.append(f"train/{seed}.jpg," + ",".join(map(str, figure.joints.ravel())))
    (folder / "people/joints.csv").write_text("\n".join(lines))
    (folder / "people/labels.csv").write_text("value,label\n0,null\n1,top\n2,pants\n3,dress\n4,skin\n5,hair\n6,shoes")
    return folder


@pytest.fixture
def train(tmp_path):
    """Runs a round into `tmp_path / "out"`, checks what every round leaves, and returns its losses."""

    def run(model, data, *options):
        with pytest.raises(SystemExit, match="0"):
            folders = f"--data={data}", f"--out={tmp_path / 'out'}", f"--work={tmp_path}"
            main(["train", model, *folders, *(options or ["--minutes=0.005"])])
        assert list((tmp_path / f"{model}-samples").glob("*.jpg"))
        cards = "".join(path.read_text(encoding="utf-8") for path in (tmp_path / "out").rglob("training.md"))
        assert f"`tryon train {model} --data {data.name} " in cards
        assert str(tmp_path) not in cards
        return torch.load(tmp_path / f"{model}.pt")["history"]["losses"]

    return run
