import numpy as np
import pytest
import skimage.data

from core.images import Photo, load_photo
from core.masks.layers import DOUBTFUL, Layer, cutout_mask, front_mask, replace_mask, worn_mask
from core.masks.parts import Category, Joint, Part
from core.masks.predict import parse
from core.rendering.samples import SAMPLES


def iou(one, other):
    return (one & other).sum() / (one | other).sum()


@pytest.mark.parametrize("name", SAMPLES)
def test_sample_photos_are_parsed_as_they_were_drawn(name):
    drawn = SAMPLES[name].render((384, 512))
    parsing = parse(Photo(name, drawn.pixels))
    assert parsing.kind == (None if name.startswith("models") else name.split("/")[1])
    for part in (Part.UPPER, Part.LOWER, Part.DRESS, Part.SKIN):
        if (drawn.labels == part).any():
            assert iou(parsing.where(part), drawn.labels == part) > 0.85, part
    if drawn.joints is not None:
        assert np.linalg.norm(parsing.joints - drawn.joints, axis=1)[: Joint.LEFT_KNEE].max() < 16


def test_real_tops_are_found(shared_data):
    scores = []
    for path in sorted((shared_data / "pairs" / "truth").glob("*.jpg"))[::3]:
        photo = load_photo(path)
        truth = load_photo(path.with_suffix(".png")).pixels[..., 0] > 127
        scores.append(iou(replace_mask(photo, parse(photo), Category.UPPER) > 0, truth))
    assert np.mean(scores) > 0.92


def test_transparency_is_the_cutout(sample):
    photo = load_photo(sample("riviera-tee"))
    alpha = np.zeros(photo.size[::-1], np.uint8)
    alpha[400:700, 300:600] = 255
    cut = Photo("cut.png", photo.pixels, alpha)
    assert np.array_equal(cutout_mask(cut, parse(photo), Category.UPPER), alpha)


def test_transparent_padding_is_not_the_cutout(sample):
    photo = load_photo(sample("riviera-tee"))
    padded = Photo("padded.png", photo.pixels, np.pad(np.full((1160, 860), 255, np.uint8), 20))
    assert iou(*(cutout_mask(each, parse(photo), Category.UPPER) > 0 for each in (padded, photo))) > 0.95


def test_a_dress_is_split_at_the_waist_for_separates(sample):
    photo = load_photo(sample("tan-in-black-dress"))
    parsing = parse(photo)
    top, bottom, whole = (replace_mask(photo, parsing, category) > 0 for category in Category)
    assert iou(top | bottom, whole) > 0.97
    assert iou(top, bottom) < 0.01
    assert np.nonzero(top)[0].mean() < np.nonzero(bottom)[0].mean()


def test_head_and_hands_are_in_front(sample):
    photo = load_photo(sample("umber-in-white-tank"))
    front = front_mask(photo, parse(photo))
    face, hand, chest = front[190, 460], front[1060, 215], front[560, 450]
    assert (face, hand, chest) == (255, 255, 0)


def test_a_face_printed_on_a_top_is_cloth(sample):
    photo = load_photo(sample("ivory-in-grey-tee"))
    printed = photo.pixels.copy()
    printed[500:690, 365:535] = skimage.data.astronaut()[10:200, 140:310]
    parsing = parse(photo := Photo("printed", printed))
    assert replace_mask(photo, parsing, Category.UPPER)[500:690, 365:535].all()
    assert not front_mask(photo, parsing)[500:690, 365:535].any()


def test_a_headless_photo_is_still_a_model(sample):
    whole = load_photo(sample("umber-in-white-tank"))
    headless = Photo("headless", whole.pixels[330:])
    tops = [replace_mask(photo, parse(photo), Category.UPPER) > 0 for photo in (whole, headless)]
    assert parse(headless).kind is None
    assert iou(tops[0][330:], tops[1]) > 0.95


def test_the_cutout_leaves_out_the_inside_of_the_back_collar(sample):
    photo = load_photo(sample("forest-cardigan"))
    parsing = parse(photo)
    whole, cutout = (
        worn_mask(photo, parsing, Part.UPPER)[:, 450] > 0,
        cutout_mask(photo, parsing, Category.UPPER)[:, 450] > 0,
    )
    assert 40 < cutout.argmax() - whole.argmax() < 220


def test_a_mask_that_is_hard_to_see_is_less_sure(sample):
    photo = load_photo(sample("ivory-in-grey-tee"))
    double_exposure = Photo("double_exposure", photo.pixels // 2 + load_photo(sample("tan-in-black-dress")).pixels // 2)
    clear, doubtful = (Layer.REPLACE.confidence(parse(each), Category.UPPER) for each in (photo, double_exposure))
    assert clear > DOUBTFUL > doubtful


@pytest.mark.parametrize("picture", [skimage.data.coffee, skimage.data.chelsea])
def test_a_cup_or_a_cat_is_no_garment(picture):
    parsing = parse(Photo("thing.jpg", picture()))
    assert Layer.CUTOUT.warning("thing.jpg", parsing, Category.UPPER) == "thing.jpg shows no garment."
    assert Layer.REPLACE.warning("thing.jpg", parsing, Category.UPPER) == "thing.jpg shows nobody who wears clothes."


def test_a_cut_out_wearer_is_not_a_garment(sample):
    photo = load_photo(sample("ivory-in-grey-tee"))
    parsing = parse(photo)
    wearer = Photo("wearer.png", photo.pixels, worn_mask(photo, parsing, *list(Part)[1:]))
    assert cutout_mask(wearer, parsing, Category.UPPER)[[190, 600], 450].tolist() == [0, 255]
    assert not cutout_mask(wearer, parsing, Category.DRESS).any()
