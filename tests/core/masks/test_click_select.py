import numpy as np
import pytest
import torch

from core.arrays import Box
from core.errors import StudioError
from core.hub import SAM, fetch
from core.images import load_photo
from core.masks import click_select
from core.masks.click_select import Click, Selection, embed, select

CHEST, THIGH, FACE, WALL = (450, 600), (380, 1100), (450, 200), (60, 600)


@pytest.fixture(scope="module")
def embedding(sample):
    try:
        fetch(SAM)
    except StudioError as error:
        pytest.skip(str(error))
    return embed(load_photo(sample("ivory-in-grey-tee")).pixels)


def covers(selection, *points):
    mask = selection.mask((900, 1200))
    return [bool(mask[y, x]) for x, y in points]


def test_one_click_selects_a_garment_and_further_clicks_correct_it(embedding):
    clicks = [Click(CHEST, True), Click(THIGH, True), Click(FACE, False)]
    selection = select(embedding, clicks[:1])
    assert covers(selection, CHEST, (380, 750), THIGH, FACE, WALL) == [True, True, False, False, False]
    for count in (2, 3):
        selection = select(embedding, clicks[:count], selection)
    assert covers(selection, CHEST, THIGH, FACE, WALL) == [True, True, False, False]


def test_the_quick_decoder_gives_the_librarys_answer(embedding):
    ours = select(embedding, [Click(CHEST, True), Click(THIGH, False)]).logits[:, :192]
    with torch.inference_mode():
        theirs = click_select._network()(
            image_embeddings=torch.from_numpy(embedding.features),
            input_points=torch.tensor([[[CHEST, THIGH]]]) * 1024 / 1200 - 0.5,
            input_labels=torch.tensor([[[1, 0]]]),
            multimask_output=False,
        ).pred_masks[0, 0, 0, :, :192]
    assert np.abs(ours) == pytest.approx(theirs.abs().numpy(), abs=0.01)  # tidying only flips signs


@pytest.mark.parametrize("size", [(768, 1024), (4243, 5657), (1500, 1000), (333, 1111), (48, 64)])
def test_a_selection_lands_in_the_same_place_at_any_size(size):
    logits = np.full((256, 256), -8, np.float32)
    logits[32:128, 16:64] = 8
    mask = Selection(logits).mask(size)
    assert (mask.shape[::-1], set(np.unique(mask))) == (size, {0, 255})
    assert Box.around(mask) == pytest.approx(np.array([16, 32, 64, 128]) * max(size) / 256, abs=1)
