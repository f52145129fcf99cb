import numpy as np
import pytest
from PIL import Image

from core.files import file_digest
from core.images import load_photo
from core.masks.layers import replace_mask
from core.masks.parts import Category
from core.masks.predict import parse, shipped_weights
from core.project.predictions import Predictions, forget_learnt
from core.project.store import Entry, Project, Role
from core.training.corrections import learn


@pytest.fixture
def project_approving(tmp_path, sample, monkeypatch):
    """Five crops of two mannequins, with the masks that a rule makes of their predictions."""
    monkeypatch.setattr("core.training.corrections.STEPS", 42)
    monkeypatch.setattr("core.training.corrections.REHEARSED", 1)

    def make(rule):
        project = Project(tmp_path / "project")
        for number in range(5):
            pixels = load_photo(sample(("ivory-in-grey-tee", "sand-in-tee-and-trousers")[number % 2]), 480).pixels
            # The files' digests decide which are held out, so their bytes must be the same in every run.
            Image.fromarray(pixels[6 * number :, 5 * number :]).save(
                path := tmp_path / f"{number}.png", compress_level=0
            )
            project.save_entry(entry := Entry(file_digest(path), path, Role.MODEL))
            photo = entry.load()
            project.save_correction(entry.digest, "replace-upper", rule(photo, parse(photo)))
            project.approve(entry.digest, "replace-upper")
        return project, photo

    return make


def test_a_shops_own_rule_is_learnt_for_its_project_alone(project_approving):
    def rule(photo, parsing):
        return replace_mask(photo, parsing, Category.UPPER) * ~parsing.arms  # sleeves stay on

    project, photo = project_approving(rule)
    outcome = learn(project)
    assert (outcome.learnt_from, outcome.checked_on, outcome.is_kept) == (3, 2, True)
    shipped, learnt = parse(photo), parse(photo, weights=Predictions(project).weights)
    wanted = rule(photo, shipped)
    errors = [(replace_mask(photo, each, Category.UPPER) != wanted).sum() for each in (shipped, learnt)]
    assert errors[1] < 0.9 * errors[0]
    assert np.abs(learnt.joints - shipped.joints)[:9].max() < 10
    assert len(Predictions(project).taught) == 3
    forget_learnt(project)
    assert Predictions(project).weights == shipped_weights()


def test_nothing_is_kept_without_a_gain(project_approving):
    project, _ = project_approving(lambda photo, parsing: replace_mask(photo, parsing, Category.UPPER))
    outcome = learn(project)
    assert (outcome.before, outcome.is_kept) == (1, False)
    assert Predictions(project).weights == shipped_weights()
