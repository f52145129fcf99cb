import os
import shutil

from core.catalog.whereabouts import copy_in, relink, survey
from core.progress import quietly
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
