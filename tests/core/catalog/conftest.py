from itertools import count

import numpy as np
import pytest

from core.catalog.importing import Import
from core.images import save_image
from core.progress import quietly
from core.project.store import Project


@pytest.fixture
def photo(tmp_path):
    """Writes a photo that is unlike every other."""
    shades = count(10, 9)

    def write(name):
        save_image(path := tmp_path / name, np.full((8, 6, 3), next(shades), np.uint8))
        return path

    return write


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path / "project")


@pytest.fixture
def bring_in(project):
    def recognise(digest, photo):
        raise AssertionError(f"{photo.name} should not need recognising")

    def run(*paths, role=None, report=quietly):
        entries = {entry.digest: entry for entry in project.entries(with_removed=True)}

        def keep(batch):
            project.save_entry(*batch)
            entries.clear()
            entries.update((entry.digest, entry) for entry in project.entries(with_removed=True))

        job = Import(project.folder, entries, keep, recognise)
        job.add(list(paths), role, report)
        return job

    return run
