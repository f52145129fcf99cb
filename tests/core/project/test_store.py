import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from core.catalog.importing import add_samples
from core.errors import StudioError
from core.files import file_digest
from core.fit.corners import Corners
from core.fit.pins import Pin
from core.fit.placement import Placement
from core.images import load_photo, save_image
from core.project.findings import saved_findings
from core.project.jobs import Tally
from core.project.recipes import recorded_request
from core.project.schema import FORMAT
from core.project.store import DATABASE, Entry, Project, Role
from core.review.touch_up import final_pixels


def shade(value):
    return np.full((4, 3, 3), value, np.uint8)


def entry(folder, name, role, value=0):
    save_image(folder / name, shade(value))
    return Entry(file_digest(folder / name), folder / name, role)


def test_a_project_of_format_1_opens_whole(tmp_path):
    project = Project(shutil.copytree(Path(__file__).parent / "format-1", tmp_path / "moved"))
    model, garment = project.entries()
    assert (model.name, model.role, garment.name, garment.category) == ("mannequin", "model", "tee", "upper")
    assert model.load().size == garment.load().size == (90, 120)
    assert project.selection() == {Role.MODEL: model.digest, Role.GARMENT: garment.digest}
    for digest, layer, area in (
        (model.digest, "replace-upper", 2000),
        (model.digest, "front", 600),
        (garment.digest, "cutout", 4200),
    ):
        assert np.count_nonzero(project.correction(digest, layer, (90, 120))) == area
    assert project.placement(model.digest, garment.digest, "upper") == Placement(
        Corners(((20, 35), (70.5, 35), (68, 90), (22, 90))),
        False,
        (Pin((0.5, 0.9), (0.55, 1)),),
    )
    assert project.kept_on() == [garment.digest]
    assert project.joints(model.digest)[12] == (52, 108)
    assert project.approvals() == [(model.digest, "replace-upper")]
    (result,) = project.results.all()
    assert (result.name, load_photo(result.path).size) == ("tee_mannequin", (90, 120))
    assert result.flag == "The model is seated."
    assert (result.decision, result.is_out_of_date([model.digest, garment.digest])) == ("", False)
    assert project.database.run("PRAGMA user_version") == [(FORMAT,)]


def test_a_project_of_format_2_opens_whole(tmp_path):
    project = Project(shutil.copytree(Path(__file__).parent / "format-2", tmp_path / "moved"))
    model, garment, removed = project.entries(with_removed=True)
    assert (garment.sku, garment.title, garment.style, garment.size) == ("007", "Breton top, écru", "breton", (90, 120))
    assert (model.synthetic, removed.removed, project.entries()) == (True, True, [model, garment])
    assert project.correction(model.digest, "replace-upper", model.size).any()
    approved, rejected = project.results.all()
    assert (approved.decision, rejected.decision) == ("approved", "rejected")
    entries = {entry.digest: entry for entry in (model, garment)}
    request = recorded_request(project, approved, entries)
    assert (request.settings.seed, request.outfit[0].placement.tucked) == (5, False)
    made, touched = load_photo(approved.path).pixels, final_pixels(project, approved, entries)
    assert np.array_equal(touched[60, 45], model.load().pixels[60, 45]) and not np.array_equal(touched, made)
    assert project.jobs.tally() == Tally(done=0, waiting=1, failed=1, paused=True)
    assert saved_findings(project)[garment.digest].category == "upper"


def test_a_migration_that_fails_leaves_the_project_as_it_was(tmp_path):
    folder = shutil.copytree(Path(__file__).parent / "format-1", tmp_path / "moved")
    with closing(sqlite3.connect(folder / DATABASE)) as database:
        database.execute("CREATE TABLE findings (in_the_way)")
    before = (folder / DATABASE).read_bytes()
    with pytest.raises(StudioError, match="cannot be used"):
        Project(folder)
    assert (folder / DATABASE).read_bytes() == before


def test_the_sample_catalog_is_sorted_into_models_and_garments(tmp_path):
    project = Project(tmp_path)
    add_samples(project)
    kinds = [entry.category or entry.role for entry in project.entries()]
    assert [kinds.count(kind) for kind in ("model", "upper", "lower", "dress")] == [4, 4, 2, 2]


def test_a_newer_format_is_refused_untouched(tmp_path):
    Project(tmp_path)
    with closing(sqlite3.connect(tmp_path / DATABASE)) as database:
        database.execute(f"PRAGMA user_version = {FORMAT + 1}")
    before = (tmp_path / DATABASE).read_bytes()
    with pytest.raises(StudioError, match="newer"):
        Project(tmp_path)
    assert (tmp_path / DATABASE).read_bytes() == before


def test_a_folder_of_other_files_is_left_alone(tmp_path):
    entry(tmp_path, "a.png", Role.MODEL)
    with pytest.raises(StudioError, match="is not a project"):
        Project(tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["a.png"]


def test_any_change_to_a_mask_withdraws_its_approval(tmp_path):
    project, mask = Project(tmp_path), np.full((4, 3), 255, np.uint8)
    for layer in ("front", "replace-upper", "replace-lower"):
        project.save_correction("photo", layer, mask)
        project.approve("photo", layer)
    project.save_correction("photo", "replace-upper", 0 * mask)
    project.delete_correction("photo", "replace-lower")
    assert project.approvals() == [("photo", "front")]
    assert np.array_equal(project.correction("photo", "front", (3, 4)), mask)


def test_a_changed_photo_is_not_given_its_old_masks(tmp_path):
    added = entry(tmp_path, "a.png", Role.MODEL)
    save_image(added.path, shade(9))
    with pytest.raises(StudioError, match=r"a\.png has changed"):
        added.load()
