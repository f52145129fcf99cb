from dataclasses import replace

import cv2
import numpy as np
import pytest

from core.arrays import Box, as_mask, blur, grow, resize
from core.errors import StudioError
from core.fit.corners import Corners
from core.fit.draft import Fitting, draft_outfit
from core.fit.hard_poses import hard_pose
from core.fit.pins import Pin
from core.fit.placement import Placement
from core.masks.parts import Joint, Part
from core.masks.predict import parse
from core.request import Model, in_wearing_order
from core.settings import Speed

MAGENTA = (255, 0, 255)


def is_magenta(pixels):
    red, green, blue = pixels.astype(int).transpose(2, 0, 1)
    return (red - green > 90) & (blue - green > 90)


def fitting(request, **changes):
    return Fitting(request.model, replace(request.outfit[0], **changes), request.settings.speed)


@pytest.mark.parametrize("model", ["ivory-in-grey-tee", "tan-in-black-dress", "sand-in-tee-and-trousers"])
@pytest.mark.parametrize("garment", ["breton-top", "straight-jeans", "pleated-midi-skirt", "polka-dot-dress"])
def test_the_old_garment_goes_and_the_rest_of_the_photo_stays(request_for, model, garment):
    request = request_for(model, garment)
    painted = request.model.photo.pixels.copy()
    painted[request.outfit[0].replace > 0] = MAGENTA
    draft = draft_outfit(
        replace(request, model=replace(request.model, photo=replace(request.model.photo, pixels=painted)))
    )
    assert is_magenta(draft.pixels).sum() < 0.002 * is_magenta(painted).sum()
    assert np.array_equal(draft.pixels[draft.edit == 0], painted[draft.edit == 0])
    assert not draft.edit[:200].any()
    assert (draft.cloth > 127).sum() > 0.5 * (request.outfit[0].replace > 0).sum()


@pytest.mark.parametrize("speed", Speed)
def test_a_printed_circle_stays_round_whatever_the_old_garments_box(request_for, speed):
    request = request_for(speed=speed)
    garment = request.outfit[0].garment
    printed = cv2.circle(garment.photo.pixels.copy(), (450, 640), 90, MAGENTA, -1)
    cropped_top = request.outfit[0].replace.copy()
    cropped_top[620:] = 0
    draft = fitting(
        request, garment=replace(garment, photo=replace(garment.photo, pixels=printed)), replace=cropped_top
    )
    width, height = Box.around(is_magenta(draft.draft().pixels)).size
    assert width / height == pytest.approx(1, abs=0.12)


def test_the_garment_fills_the_four_corners(request_for):
    corners = Corners(((300, 450), (700, 400), (650, 900), (250, 800)))
    cloth = fitting(request_for(), placement=Placement(corners, tucked=False)).draft().cloth
    square = Corners(((0, 0), (200, 0), (200, 200), (0, 200)))
    assert Box.around(cv2.warpPerspective(cloth, corners.transform_to(square), (200, 200)) > 127) == pytest.approx(
        (0, 0, 200, 200), abs=6
    )
    inside = cv2.fillConvexPoly(np.zeros_like(cloth), np.array(corners.points, np.int32), 1) > 0
    assert not cloth[~grow(inside, 3)].any()


@pytest.mark.parametrize("text", ["-900,-900,-100,-900,-100,-100,-900,-100", "440,0,460,0,9000,9000,-9000,9000"])
def test_far_flung_corners_still_give_a_picture(request_for, text):
    request = request_for()
    assert fitting(request).draft(Placement(Corners.parse(text))).pixels.shape == request.model.photo.pixels.shape


def test_a_small_draft_matches_the_full_one(request_for):
    made = fitting(request_for())
    small = made.draft(max_side=400).pixels
    assert np.abs(small.astype(int) - resize(made.draft().pixels, (300, 400))).mean() < 1.5


def test_long_sleeves_cover_bare_arms(request_for):
    request = request_for("umber-in-white-tank", "forest-cardigan")
    parsing = request.model.parsing
    arms = parsing.arms & parsing.where(Part.SKIN) & (resize(request.model.front, parsing.size) == 0)
    assert (resize(draft_outfit(request).cloth, parsing.size)[arms] > 127).mean() > 0.9


def test_a_sleeveless_garment_bares_the_arms_in_the_models_own_tone(request_for):
    request = request_for("sand-in-tee-and-trousers", "polka-dot-dress")
    draft, parsing = draft_outfit(request), request.model.parsing
    old_sleeves = grow(parsing.arms & parsing.where(Part.UPPER), -6)
    drawn = np.median(resize(draft.pixels, parsing.size)[old_sleeves], axis=0)
    real = np.median(resize(request.model.photo.pixels, parsing.size)[parsing.where(Part.SKIN)], axis=0)
    assert drawn == pytest.approx(real, abs=18)


def test_what_is_marked_in_front_stays_in_front(request_for):
    request = request_for()
    front, worn = request.model.front.copy(), request.outfit[0].replace.copy()
    front[600:700, 400:500], worn[600:700, 400:500] = 255, 0
    draft = Fitting(replace(request.model, front=front), replace(request.outfit[0], replace=worn)).draft()
    assert np.array_equal(draft.pixels[610:690, 410:490], request.model.photo.pixels[610:690, 410:490])


def test_a_tucked_top_ends_at_the_waistband(request_for):
    request = request_for()
    worn = request.outfit[0].replace
    lowered = Corners.of(np.add(fitting(request).proposed.points, [(0, 0), (0, 0), (0, 150), (0, 150)]))
    loose, tucked = (
        Box.around(fitting(request, placement=Placement(lowered, each)).draft().cloth).bottom for each in (False, True)
    )
    assert tucked == pytest.approx(Box.around(worn).bottom, abs=12)
    assert loose > tucked + 50


def test_a_top_is_tucked_in_as_the_old_one_was_unless_that_hides_its_print(request_for):
    request = request_for("tan-in-black-dress", "forest-cardigan")
    model, garment = request.model, request.outfit[0].garment
    labels = np.where(model.parsing.where(Part.DRESS), np.uint8(Part.LOWER), model.parsing.labels)
    labels[: int(model.parsing.trunk_row(0.62))][labels[: int(model.parsing.trunk_row(0.62))] == Part.LOWER] = (
        Part.UPPER
    )
    worn = resize(as_mask(labels == Part.UPPER), model.photo.size)
    request = replace(request, model=replace(model, parsing=replace(model.parsing, labels=labels)))
    bordered = garment.photo.pixels.copy()
    bordered[int(Box.around(garment.cutout[:, 430:470]).bottom - 110) :] = MAGENTA
    with_border = replace(garment, photo=replace(garment.photo, pixels=bordered))
    assert fitting(request, replace=worn).tucked
    assert not fitting(request, replace=worn, garment=with_border).tucked
    assert fitting(request, replace=worn, garment=with_border, placement=Placement(tucked=True)).tucked


def test_nobody_is_left_naked(request_for):
    request = request_for("sand-in-tee-and-trousers", "polka-dot-dress")
    aside = Placement(Corners.parse("2000,0,2100,0,2100,100,2000,100"))
    pixels, parsing = fitting(request).draft(aside).pixels, request.model.parsing
    for share in (0.36, 1.05):
        assert resize(pixels, parsing.size)[int(parsing.trunk_row(share)), parsing.size[0] // 2 + 22].max() < 60
    with pytest.raises(StudioError, match="hardly shows"):
        draft_outfit(replace(request, outfit=(replace(request.outfit[0], placement=aside),)))


def test_an_outfit_is_one_request(request_for):
    bottom, top = (request_for("sand-in-tee-and-trousers", name) for name in ("straight-jeans", "breton-top"))
    both = draft_outfit(replace(top, outfit=bottom.outfit + top.outfit))
    assert np.abs(both.pixels.astype(int) - draft_outfit(top).pixels)[380:480, 420:480].mean() < 3
    assert np.array_equal(both.pixels[750:950], draft_outfit(bottom).pixels[750:950])


def test_a_jacket_goes_over_the_top_that_is_worn(request_for):
    request = request_for(garment="forest-cardigan")
    over, instead = (fitting(request, placement=Placement(worn_over=each)).draft() for each in (True, False))
    neckline = grow((request.outfit[0].replace > 0) & (over.cloth == 0) & (instead.cloth == 0), -4)
    neckline[600:] = neckline[:, :400] = neckline[:, 500:] = False
    assert neckline.sum() > 300
    assert np.abs(over.pixels.astype(int) - request.model.photo.pixels)[neckline].mean() < 5  # the jacket's shadow
    assert (instead.skin[neckline] > 127).mean() > 0.8


def test_an_outfit_is_put_on_from_the_inside_and_cannot_hold_two_tops(request_for):
    bottom, top, other = (
        request_for(garment=name).outfit[0] for name in ("straight-jeans", "breton-top", "riviera-tee")
    )
    jacket = replace(other, placement=Placement(worn_over=True))
    assert in_wearing_order([jacket, top, bottom]) == (bottom, top, jacket)
    with pytest.raises(StudioError, match=r"breton-top\.jpg and riviera-tee\.jpg cannot both be worn"):
        in_wearing_order([top, other])


def test_a_jacket_goes_over_the_outfits_own_top(request_for):
    inner, outer = (request_for("umber-in-white-tank", name) for name in ("forest-cardigan", "riviera-tee"))
    jacket = replace(outer.outfit[0], placement=Placement(worn_over=True))
    draft, parsing = draft_outfit(replace(inner, outfit=(*inner.outfit, jacket))), inner.model.parsing
    red, green, _ = np.median(draft.pixels[draft.skin > 200], axis=0)
    assert red > green + 15
    assert (resize(draft.edit, parsing.size)[parsing.arms] > 0).mean() > 0.6


def test_a_skirt_keeps_its_length_whatever_the_model_wore(request_for):
    lengths = []
    for model in ("tan-in-black-dress", "sand-in-tee-and-trousers"):
        corners = fitting(request_for(model, "pleated-midi-skirt")).proposed.points
        lengths.append(corners[2][1] - corners[0][1])
    assert lengths[0] == pytest.approx(lengths[1], rel=0.13)


def test_a_photo_from_the_waist_down_has_the_trunk_of_the_whole_one(request_for):
    model = request_for("sand-in-tee-and-trousers", "straight-jeans").model
    waist = int(model.parsing.trunk_row(0.6) * 1200 / 1024)
    cropped = parse(replace(model.photo, pixels=model.photo.pixels[waist:].copy()))
    assert cropped.trunk_length == pytest.approx(model.parsing.trunk_length * 1200 / 1024, rel=0.25)


def test_a_pin_pulls_its_point_and_leaves_the_far_side_alone(request_for):
    request = request_for()
    garment = request.outfit[0].garment
    dotted = cv2.circle(garment.photo.pixels.copy(), (560, 860), 9, MAGENTA, -1)
    made = fitting(request, garment=replace(garment, photo=replace(garment.photo, pixels=dotted)))
    before = made.draft().pixels
    (low, _, high, _), dot = np.array(made.proposed.points), np.argwhere(is_magenta(before)).mean(axis=0)[::-1]
    ends = [(point - low) / (high - low) for point in (dot, dot + np.array([-30, 10]))]
    after = made.draft(Placement(pins=(Pin(*map(tuple, ends)),))).pixels
    assert np.argwhere(is_magenta(after)).mean(axis=0)[::-1] - dot == pytest.approx((-30, 10), abs=2)
    assert np.abs(after.astype(int) - before)[:480, :330].mean() < 0.1


def test_a_sleeve_follows_a_moved_wrist(request_for):
    request = request_for(garment="forest-cardigan")
    joints = request.model.parsing.joints * 1200 / request.model.parsing.size[1]
    joints[Joint.LEFT_WRIST] = joints[Joint.LEFT_ELBOW] + (190, 60)
    models = (request.model, request.model.with_joints(tuple(map(tuple, joints))))
    before, after = (Box.around(Fitting(model, request.outfit[0]).draft().cloth).right for model in models)
    assert after > before + 60


@pytest.mark.parametrize("seed", range(8))
def test_joints_dragged_anywhere_give_a_draft(request_for, seed):
    request, random = request_for(garment=("breton-top", "straight-jeans")[seed % 2]), np.random.default_rng(seed)
    joints = random.uniform(-200, 1400, (13, 2)) if seed > 1 else np.full((13, 2), 500)
    assert (
        Fitting(request.model.with_joints(tuple(map(tuple, joints))), request.outfit[0]).draft(max_side=300).edit.any()
    )


@pytest.mark.parametrize(
    ("moves", "words"),
    [
        ({}, ""),
        ({Joint.LEFT_SHOULDER: (410, 330), Joint.RIGHT_SHOULDER: (360, 330)}, "from the side"),
        ({Joint.LEFT_SHOULDER: (260, 330), Joint.RIGHT_SHOULDER: (510, 330)}, "from behind"),
        ({Joint.LEFT_KNEE: (520, 760), Joint.RIGHT_KNEE: (250, 760)}, "seated"),
        ({Joint.LEFT_ELBOW: (650, 250)}, "arm raised"),
        ({Joint.LEFT_HIP: (740, 760)}, "not on the body"),
        ({Joint.LEFT_WRIST: (420, 230)}, "arm raised"),
    ],
)
def test_hard_poses_are_named(request_for, moves, words):
    parsing = request_for().model.parsing
    joints = parsing.joints.copy()
    for joint, point in moves.items():
        joints[joint] = point
    flag = hard_pose(replace(parsing, joints=joints))
    assert words in flag and bool(flag) == bool(words)


def repainted(request, paint):
    pixels = np.where(request.outfit[0].replace[..., None] > 0, paint, request.model.photo.pixels).astype(np.uint8)
    return replace(request, model=replace(request.model, photo=replace(request.model.photo, pixels=pixels)))


def test_the_old_garments_print_reaches_no_pixel_of_the_draft(request_for):
    request = request_for()
    checks = 255 * (np.indices((1200, 900)) // 40).sum(axis=0)[..., None] % 510
    plain, checked = (draft_outfit(repainted(request, paint)).pixels.astype(int) for paint in (128, checks))
    assert np.abs(plain - checked).max() <= 6


def test_a_top_keeps_its_length_whatever_the_model_wore(request_for):
    request = request_for()
    cropped, long = (request.outfit[0].replace.copy() for _ in range(2))
    cropped[620:], long[850:1150, 300:600] = 0, 255
    hems = [
        Box.around(fitting(request, replace=each, placement=Placement(tucked=False)).draft().cloth).bottom
        for each in (cropped, long)
    ]
    assert hems[0] == pytest.approx(hems[1], abs=25)
    assert 780 < hems[0] < 950


def test_what_is_in_front_casts_a_shadow_on_the_garment(request_for):
    request = request_for()
    front, worn = request.model.front.copy(), request.outfit[0].replace.copy()
    front[660:700, 400:500], worn[660:700, 400:500] = 255, 0
    shaded = Fitting(replace(request.model, front=front), replace(request.outfit[0], replace=worn)).draft().pixels
    assert shaded[703:708, 420:480].mean() < shaded[735:760, 420:480].mean() - 8


def test_a_hem_casts_a_shadow_on_what_is_below_it(request_for):
    request = request_for("sand-in-tee-and-trousers", "polka-dot-dress")
    draft, column = draft_outfit(request), int(request.model.parsing.joints[Joint.LEFT_KNEE, 0] * 1200 / 1024)
    hem = np.flatnonzero(draft.cloth[:, column])[-1]
    assert draft.pixels[hem + 1, column].mean() < draft.pixels[hem + 12, column].mean() - 4


@pytest.mark.parametrize("zoom", [1, 0.45])
def test_stripes_too_fine_to_draw_become_an_even_tone(request_for, zoom):
    request = request_for("sand-in-tee-and-trousers")
    garment = request.outfit[0].garment
    striped = (128 + 100 * np.sin(np.arange(1200) * 2 * np.pi / (2.4 / zoom))).astype(np.uint8)[
        :, None, None
    ] + 0 * garment.photo.pixels
    made = fitting(request, garment=replace(garment, photo=replace(garment.photo, pixels=striped)))
    corners = np.array(made.proposed.points)
    draft = made.draft(Placement(Corners.of(corners.mean(axis=0) + zoom * (corners - corners.mean(axis=0)))))
    grey = draft.pixels.mean(axis=2)
    assert (grey - blur(grey, 3))[grow(draft.cloth == 255, -12)].std() < 4


def test_a_dark_garments_white_ground_leaves_no_halo(request_for):
    request = request_for("umber-in-white-tank", "forest-cardigan")
    night = replace(request.model.photo, pixels=request.model.photo.pixels // 8)
    draft = draft_outfit(replace(request, model=replace(request.model, photo=night)))
    rim = grow(draft.cloth > 0, 1) & ~grow(draft.cloth == 255, -2)
    assert np.quantile(draft.pixels[rim].min(axis=1), 0.995) < 75


def test_the_old_garment_does_not_show_between_strands_of_hair(request_for):
    request = repainted(request_for(), MAGENTA)
    model, worn, lock = request.model, request.outfit[0].replace.copy(), np.s_[340:520, 330:390]
    pixels, front, labels = model.photo.pixels.copy(), model.front.copy(), model.parsing.labels.copy()
    strands = np.zeros(front.shape, bool)
    strands[lock] = np.arange(60) % 20 < 12
    pixels[strands], front[lock], worn[lock] = (70, 45, 30), 255, 0
    labels[resize(front - model.front, model.parsing.size) > 127] = Part.HAIR
    model = Model(replace(model.photo, pixels=pixels), replace(model.parsing, labels=labels), front)
    result = Fitting(model, replace(request.outfit[0], replace=worn)).draft().pixels
    assert is_magenta(result).sum() < 0.05 * is_magenta(pixels[lock]).sum()
    assert np.median(result[strands], axis=0) == pytest.approx((70, 45, 30), abs=4)


def test_empty_masks_are_explained(request_for):
    request = request_for()
    dressing = request.outfit[0]
    with pytest.raises(StudioError, match=r"ivory-in-grey-tee\.jpg shows no top"):
        fitting(request, replace=0 * dressing.replace)
    with pytest.raises(StudioError, match=r"No garment is marked in riviera-tee\.jpg"):
        fitting(request, garment=replace(dressing.garment, cutout=0 * dressing.garment.cutout))


@pytest.mark.parametrize("garment", ["riviera-tee", "straight-jeans", "polka-dot-dress"])
@pytest.mark.parametrize("seed", range(6))
def test_any_scribbled_masks_give_a_draft(request_for, garment, seed):
    request, random = request_for(garment=garment), np.random.default_rng(seed)

    def scribble():
        points = random.integers(-50, 1000, (2 + seed, 2), dtype=np.int32)
        return cv2.polylines(np.zeros((1200, 900), np.uint8), [points], False, 255, int(random.integers(12, 200)))

    made = fitting(request, replace=scribble(), garment=replace(request.outfit[0].garment, cutout=scribble()))
    assert made.proposed.is_convex
    assert made.draft(max_side=300).edit.any()
