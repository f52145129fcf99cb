from core.catalog.whereabouts import Sighting
from core.images import load_photo, save_image
from core.project.predictions import Predictions
from core.project.store import Entry, Project, Role
from core.settings import PredictorName
from resources import SAMPLES

MODELS = ("umber-in-white-tank", "ivory-in-grey-tee")
GARMENTS = {"breton-top": "001", "riviera-tee": "002", "straight-jeans": "003"}


def make_small_catalog(folder):
    """folder/project, with small photos in folder/photos whose predictions are cached."""
    project = Project(folder / "project")
    for name in (*MODELS, *GARMENTS):
        save_image(
            path := folder / "photos" / f"{name}.png", load_photo(next(SAMPLES.rglob(f"{name}.jpg")), 400).pixels
        )
        seen, role = Sighting.at(path), Role.MODEL if name in MODELS else Role.GARMENT
        project.save_entry(entry := seen.applied_to(Entry(seen.digest, path, role, sku=GARMENTS.get(name, ""))))
        Predictions(project).predict(entry.digest, entry.load(), PredictorName.ACCURATE)
    return folder
