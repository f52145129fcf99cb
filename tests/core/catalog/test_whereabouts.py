import os
import shutil

import numpy as np
import pytest

from core.catalog.whereabouts import copy_in, relink, survey
from core.fit.placement import Placement
from core.progress import quietly
from core.project.results import Result
from core.project.store import Project


def surveyed(project):
    return survey(project, {entry.digest: entry for entry in project.entries()}, quietly)


def test_moved_changed_and_merely_touched_files_are_told_apart(project, bring_in, photo, tmp_path):
    paths = [photo(f"garments/{name}.png") for name in ("changed", "moved", "same", "touched")]
    bring_in(paths[0].parent)
    changed, moved, _, touched = project.entries()
    photo("garments/changed.png")
    os.utime(paths[3], (1, 1))
    (tmp_path / "elsewhere").mkdir()
    paths[1].rename(new_place := tmp_path / "elsewhere" / "renamed.png")
    found = surveyed(project)
    assert (found.missing, set(found.seen)) == ({moved.digest}, {changed.digest, touched.digest})
    assert found.seen[changed.digest].applied_to(changed).previous == changed.digest
    assert found.seen[touched.digest].applied_to(touched).previous == ""
    assert relink([moved], tmp_path, quietly).seen[moved.digest].path == new_place


def test_photos_that_move_with_the_project_are_found(bring_in, photo, tmp_path):
    bring_in(photo("garments/a.png").parent)
    (other := tmp_path / "other machine").mkdir()
    for name in ("project", "garments"):
        shutil.move(tmp_path / name, other)
    found = surveyed(Project(other / "project"))
    assert ([seen.path for seen in found.seen.values()], found.missing) == ([other / "garments" / "a.png"], set())


def test_a_project_with_its_photos_copied_in_moves_alone(project, bring_in, photo, tmp_path):
    bring_in(photo("garments/red/a.png").parent.parent, photo("garments/blue/a.png").parent)
    entries = project.entries()
    copies = copy_in(project, entries, quietly)
    project.save_entry(*(copy.applied_to(entry) for copy, entry in zip(copies, entries, strict=True)))
    shutil.rmtree(tmp_path / "garments")
    moved = Project(project.folder.rename(tmp_path / "moved"))
    assert [(entry.name, entry.load().size) for entry in moved.entries()] == [("a", (6, 8))] * 2


@pytest.mark.parametrize("copy", ["{} copy.png", "{}_orig.png"])  # listed before the photo, and after it
@pytest.mark.parametrize("name", ["anna", "jeans", "tee"])
def test_a_copy_of_the_old_photo_does_not_keep_a_result_up_to_date(project, bring_in, photo, name, copy):
    folder = [photo(f"garments/{each}.png") for each in ("anna", "jeans", "tee")].pop().parent
    bring_in(folder)
    anna, jeans, tee = sources = tuple(entry.digest for entry in project.entries())
    made = Result("1", project.results.folder, anna, tee, "jeans+tee_anna", "", "", "", sources, others=(jeans,))
    project.results.add(made, np.zeros((8, 6, 3), np.uint8), "{}", "{}", "key")
    assert not project.results.all()[0].is_out_of_date(sources)
    shutil.copy(folder / f"{name}.png", folder / copy.format(name))
    photo(f"garments/{name}.png")
    bring_in(folder)
    (result,), names = project.results.all(), {entry.digest: entry.name for entry in project.entries()}
    assert result.is_out_of_date(names)
    assert ([names[digest] for digest in result.photos], len(names)) == (["anna", "tee", "jeans"], 4)


def test_earlier_work_stays_in_reach_however_often_a_photo_is_saved(project, bring_in, photo):
    bring_in(photo("models/anna.png"))
    first = project.entries()[0].digest
    for layer in ("front", "replace-upper"):
        project.save_correction(first, layer, np.full((8, 6), 255, np.uint8))
    project.save_placement(first, "tee", "upper", Placement(tucked=False))
    project.save_joints(first, ((1, 2),) * 13)
    bring_in(photo("models/anna.png"))
    project.save_correction(project.entries()[0].digest, "front", np.zeros((8, 6), np.uint8))
    for _ in range(2):
        bring_in(photo("models/anna.png"))
    (entry,) = project.entries()
    assert [project.correction(entry.previous, layer, (6, 8)).max() for layer in ("front", "replace-upper")] == [0, 255]
    assert project.placement(entry.previous, "tee", "upper").tucked is False
    assert project.joints(entry.previous)[0] == (1, 2)
    assert not project.has_correction(entry.digest, "front")
