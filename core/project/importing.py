"""Works out what a newly added photo is."""

import shutil
from pathlib import Path

import resources
from core.files import file_digest
from core.images import find_photos
from core.masks.parts import Category
from core.project.store import Entry, Project, Role

_FOLDER_ROLES = {name: role for role in Role for name in (role.value, f"{role.value}s")}
_FIRST_PAIR = ("umber-in-white-tank", "riviera-tee")
_FOLDER_CATEGORIES = {category.value: category for category in Category}


def named_by_folders(path: Path) -> tuple[Role | None, Category | None]:
    """What a photo's two nearest folders say of it, as in models/ or garments/dress/."""
    parent, grandparent = path.parent.name.lower(), path.parent.parent.name.lower()
    role = _FOLDER_ROLES.get(parent) or _FOLDER_ROLES.get(grandparent)
    return role, _FOLDER_CATEGORIES.get(parent) if role is Role.GARMENT else None


def add_samples(project: Project) -> None:
    """Copies the sample catalog in, so that the project outlives this installation."""
    copies = project.folder / "photos"
    shutil.copytree(resources.SAMPLES, copies, copy_function=shutil.copyfile, dirs_exist_ok=True)
    for path in find_photos([copies]):
        role, category = named_by_folders(path)
        entry = Entry(file_digest(path), path, role or Role.GARMENT, category)
        project.save_entry(entry)
        if entry.name in _FIRST_PAIR:
            project.save_selection(entry)
