import numpy as np
import torch
from safetensors.torch import load_file

import resources
from core.arrays import Box, grow
from core.encoder.attention import KEYPOINTS, attend, garment_attention
from core.encoder.vit import garment_square, load_encoder


class TwoHeads:
    """One head looks at the top left, and one, far more faintly, at the bottom right."""

    patch = 4

    def class_attention(self, picture):
        y, x = np.indices((20, 20))
        return torch.tensor(np.array([1 / (1 + x + y), 0.001 / (39 - x - y)]))


def test_keypoints_come_from_every_head():
    x, y = attend(TwoHeads(), np.zeros((80, 80, 3), np.uint8), 400).keypoints.T
    assert len(x) == KEYPOINTS == 10
    assert min((x + y < 0.6).sum(), (x + y > 1.4).sum()) >= 4
    assert not ((x + y > 0.6) & (x + y < 1.4)).any()


def test_a_garments_keypoints_lie_on_it_and_its_print_draws_attention(request_for):
    garment = request_for().outfit[0].garment
    attention, (width, height) = garment_attention(garment.photo.pixels, garment.cutout), garment.photo.size
    x, y = (attention.keypoints * (width, height)).astype(int).T
    assert grow(garment.cutout > 127, 0.04 * width)[y, x].all()
    assert np.ptp(y) > 0.5 * Box.around(garment.cutout).size[1]
    assert (attention.heat.min(), attention.heat.max()) == (0, 1)


def test_a_cutout_of_one_patch_or_none_still_gives_keypoints():
    pixels, cutout = np.zeros((80, 80, 3), np.uint8), np.zeros((80, 80), np.uint8)
    assert np.isfinite(attend(TwoHeads(), pixels, 400, cutout).keypoints).all()
    cutout[8:12, 8:12] = 255
    np.testing.assert_allclose(attend(TwoHeads(), pixels, 400, cutout).keypoints, np.full((10, 2), 0.125))


def test_only_the_tuned_layers_ship_and_they_are_used():
    tuned = load_file(resources.GARMENT_ENCODER / "tuned.safetensors")
    assert {name.split(".")[2] for name in tuned} == {"10", "11"}
    loaded = load_encoder(resources.GARMENT_ENCODER).vit.state_dict()
    assert all(torch.equal(loaded[name].cpu(), weight.float()) for name, weight in tuned.items())


def test_the_encoder_sees_a_garment_whole_and_unsquashed():
    cutout = np.zeros((900, 600), np.uint8)
    cutout[100:700, 50:250] = 255
    square = garment_square(np.zeros((900, 600, 3), np.uint8), cutout)
    assert Box.around(square[..., 0] < 128) == (78, 10, 146, 214)
