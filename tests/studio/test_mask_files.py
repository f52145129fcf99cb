import json
import shutil

import numpy as np
import pytest
from PIL import Image
from pycocotools.coco import COCO

from core.files import file_digest
from core.images import load_mask, save_image
from core.project.lock import lock_project
from core.project.predictions import learnt_weights_path
from core.project.store import Entry, Project, Role
from tests.studio.commands import tryon

SIZE = (900, 1200)
RING = np.zeros(SIZE[::-1], np.uint8)
RING[300:700, 200:600], RING[400:500, 300:400], RING[1199, 899] = 255, 0, 255


@pytest.fixture
def new_project(tmp_path, sample):
    """A model and a garment whose files have one name."""
    entries = []
    for role, name in ((Role.MODEL, "ivory-in-grey-tee"), (Role.GARMENT, "breton-top")):
        (tmp_path / role).mkdir()
        path = shutil.copy(sample(name), tmp_path / role / "Größe 1.5.jpg")
        entries.append(Entry(file_digest(path), path, role))

    def make(name, photos=2):
        project = Project(tmp_path / name)
        for entry in entries[:photos]:
            project.save_entry(entry)
        return project, *(entry.digest for entry in entries[:photos])

    return make


@pytest.mark.parametrize("format", ["png", "coco", "labelme"])
def test_masks_come_back_exactly(new_project, tmp_path, format):
    (source, model, garment), (target, *_) = new_project("source"), new_project("target")
    source.save_correction(model, "front", RING)
    source.save_correction(model, "replace-lower", 0 * RING)
    assert tryon("export-masks", source.folder, "--format", format, "-o", tmp_path / "out") == 0
    assert tryon("import-masks", target.folder, tmp_path / "out") == 0
    assert np.array_equal(target.correction(model, "front", SIZE), RING)
    assert not target.correction(model, "replace-lower", SIZE).any()
    assert target.correction(model, "replace-upper", SIZE)[[600, 1100], 400].tolist() == [255, 0]
    assert target.correction(garment, "cutout", SIZE)[[600, 5], 450].tolist() == [255, 0]
    assert "is not empty" in tryon("export-masks", source.folder, "-o", tmp_path / "out")


def test_pycocotools_reads_the_coco_file(new_project, tmp_path):
    project, model = new_project("project", 1)
    project.save_correction(model, "front", RING)
    assert tryon("export-masks", project.folder, "--format", "coco", "-o", tmp_path / "out") == 0
    coco = COCO(tmp_path / "out" / "masks.json")
    (front,) = coco.loadAnns(coco.getAnnIds(catIds=coco.getCatIds(["front"])))
    assert coco.imgs[front["image_id"]]["file_name"] == "Größe 1.5.jpg"
    assert np.array_equal(coco.annToMask(front) * 255, RING)
    assert (front["area"], front["bbox"]) == (150001, [200, 300, 700, 900])


def test_other_tools_polygons_are_read(new_project, tmp_path):
    project, model = new_project("project", 1)
    square = [[100, 100], [300, 100], [300, 300], [100, 300]]
    shapes = [
        {"label": "Top", "points": square, "shape_type": "polygon"},
        {"label": "upper", "points": [[600, 600], [500, 500]], "shape_type": "rectangle"},
        {"label": "nose", "points": [[9, 9]], "shape_type": "point"},
    ]
    labelme = {"shapes": shapes, "imagePath": r"..\photos\GRÖSSE 1.5.PNG", "imageWidth": 900, "imageHeight": 1200}
    (tmp_path / "a.json").write_text(json.dumps(labelme, ensure_ascii=False), encoding="utf-8-sig")
    coco = {
        "images": [{"id": 7, "file_name": "val/Größe 1.5.jpg", "width": 900, "height": 1200}],
        "categories": [{"id": 3, "name": "bottom"}, {"id": 4, "name": "front"}],
        "annotations": [
            {"image_id": 7, "category_id": 3, "segmentation": [np.ravel(square).tolist()]},
            {"image_id": 7, "category_id": 4, "segmentation": {"size": [1200, 900], "counts": [10, 5, 1079985]}},
        ],
    }
    (tmp_path / "b.json").write_text(json.dumps(coco))
    assert tryon("import-masks", project.folder, tmp_path / "a.json", tmp_path / "b.json") == 0
    layers = ("replace-upper", "replace-lower", "front")
    areas = [np.count_nonzero(project.correction(model, layer, SIZE)) for layer in layers]
    assert areas == [201**2 + 101**2, 200**2, 5]


def test_an_import_names_what_it_cannot_use_and_keeps_corrections(new_project, tmp_path, capsys):
    (project, model), folder = new_project("project", 1), tmp_path / "in"
    project.save_correction(model, "front", RING)
    for name in ("Größe 1.5.front", "Größe 1.5", "stranger.upper"):
        save_image(folder / f"{name}.png", 255 - RING)
    save_image(folder / "Größe 1.5.lower.png", RING[:100])
    (folder / "cut.json").write_text('{"shapes": [')
    assert tryon("import-masks", project.folder, folder) == 1
    said = capsys.readouterr().err
    for cause in (
        "--replace",
        "no photo is called stranger",
        "is 900 x 100 pixels",
        "cut.json is neither",
        "which mask",
    ):
        assert cause in said
    assert [path.name[65:] for path in (project.folder / "masks").iterdir()] == ["front.png"]
    assert np.array_equal(project.correction(model, "front", SIZE), RING)

    tryon("import-masks", project.folder, folder, "--replace", "--layer", "upper")
    for layer in ("front", "replace-upper"):
        assert np.array_equal(project.correction(model, layer, SIZE), load_mask(folder / "Größe 1.5.png", SIZE))
    held = lock_project(project)
    assert "open in another window" in tryon("import-masks", project.folder, folder)
    held.release()
    assert "is not a project" in tryon("import-masks", tmp_path / "typo", folder)
    assert not (tmp_path / "typo").exists()


@pytest.mark.parametrize("values", [RING // 255, RING.astype(np.uint16), RING.astype(np.uint16) * 257, RING > 0])
def test_a_mask_of_any_depth_is_read(new_project, tmp_path, values):
    project, model = new_project("project", 1)
    Image.fromarray(values).save(file := tmp_path / "Größe 1.5.front.png")
    assert tryon("import-masks", project.folder, file) == 0
    assert np.array_equal(project.correction(model, "front", SIZE), RING)


def test_rival_masks_and_bare_boxes_are_refused(new_project, tmp_path, capsys):
    (project, _), folder = new_project("project", 1), tmp_path / "in"
    for version in ("v1", "v2"):
        save_image(folder / version / "Größe 1.5.upper.png", RING)
    image = {"id": 1, "file_name": "Größe 1.5.jpg", "width": 900, "height": 1200}
    box = {"image_id": 1, "category_id": 1, "segmentation": [], "bbox": [1, 1, 9, 9]}
    coco = {"images": [image], "categories": [{"id": 1, "name": "front"}], "annotations": [box]}
    (folder / "boxes.json").write_text(json.dumps(coco))
    assert tryon("import-masks", project.folder, folder) == 1
    said = capsys.readouterr().err
    assert ("give the same mask" in said, "boxes.json holds no masks" in said) == (True, True)
    assert not (project.folder / "masks").exists()


def test_damaged_learnt_weights_are_reported_and_stop_nothing(new_project, tmp_path, capsys):
    project, _ = new_project("project", 1)
    (learnt := learnt_weights_path(project)).parent.mkdir()
    learnt.write_bytes(b"half")
    assert tryon("export-masks", project.folder, "-o", tmp_path / "out") == 0
    assert "is damaged" in capsys.readouterr().err
