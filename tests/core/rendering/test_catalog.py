from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import Image

import resources
from core.masks.parts import Part
from core.rendering.catalog import random_figure, random_garment, write_catalog
from core.rendering.fabric import Fabric
from core.rendering.lighting import GAMMA
from core.rendering.scenes import Outfit, Product
from core.rendering.tops import Top

SIZE = (192, 256)


@pytest.mark.parametrize("render", [random_figure, random_garment])
def test_a_seed_decides_the_picture(render):
    first, again, other = render(1, SIZE), render(1, SIZE), render(2, SIZE)
    assert (first.pixels.shape, first.labels.shape) == ((256, 192, 3), (256, 192))
    assert first.pixels.dtype == first.labels.dtype == np.uint8
    assert np.array_equal(first.pixels, again.pixels)
    assert np.array_equal(first.labels, again.labels)
    assert not np.array_equal(first.labels, other.labels)


@pytest.mark.parametrize("seed", range(8))
def test_joints_lie_on_a_fully_dressed_figure(seed):
    figure = random_figure(seed, SIZE)
    garments = set(np.unique(figure.labels)) & {Part.UPPER, Part.LOWER, Part.DRESS}
    assert garments in ({Part.UPPER, Part.LOWER}, {Part.DRESS})
    assert (figure.joints.shape, figure.joints.dtype) == ((13, 2), np.float32)
    assert (figure.joints[1::2, 0] > figure.joints[2::2, 0]).all()
    under_joints = [figure.labels[y, x] for x, y in figure.joints.astype(int) if y < SIZE[1]]
    assert under_joints[0] == Part.SKIN
    assert set(under_joints[7:9]) <= garments
    assert Part.BACKGROUND not in under_joints


@pytest.mark.parametrize("seed", range(8))
def test_a_garment_is_one_kind_centred_and_whole(seed):
    garment = random_garment(seed, SIZE)
    rows, columns = np.nonzero(garment.labels)
    assert garment.joints is None
    assert set(garment.labels[rows, columns]) in ({Part.UPPER}, {Part.LOWER}, {Part.DRESS})
    for positions, side in zip((columns, rows), SIZE, strict=True):
        assert 0 < positions.min() < positions.max() < side - 1
        assert (positions.min() + positions.max()) / 2 == pytest.approx(side / 2, abs=5)


def test_labels_follow_the_painted_outline():
    garment = Product(Outfit(Top(Fabric("#203060")))).render(SIZE, oversampling=2)
    painted, labelled = garment.pixels[..., 0] < 180, garment.labels == Part.UPPER
    assert (painted & labelled).sum() / (painted | labelled).sum() > 0.98


def test_the_shipped_catalog_is_what_the_renderer_writes(tmp_path):
    size = (150, 200)
    write_catalog(tmp_path, size)
    shipped = Path(resources.__file__).parent / "samples"
    names = sorted(path.relative_to(tmp_path) for path in tmp_path.rglob("*.jpg"))
    assert names == sorted(path.relative_to(shipped) for path in shipped.rglob("*.jpg"))
    for name in names:
        assert np.abs(coarse_light(tmp_path / name) - coarse_light(shipped / name)).mean() < 0.015, name


def coarse_light(path):
    """Averaged in linear light, as the renderer averages stripes too fine for a small picture."""
    return cv2.resize((np.asarray(Image.open(path)) / 255) ** GAMMA, (15, 20), interpolation=cv2.INTER_AREA)
