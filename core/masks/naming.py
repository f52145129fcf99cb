"""Decides what each garment is as a whole, since the parser's patches can disagree."""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy.special import expit, logit, softmax

from core.arrays import Box, Floats, blur, distance_to, ramp, size_of
from core.masks.network import Map
from core.masks.parts import CLOTHES, KINDS, Category, Joint, Part
from core.masks.regions import filled

# The share of the cloth at which a dress is as likely as separates. A photo that ends above the knee is seldom of one.
_DRESS_SHARE, _DRESS_SHARE_IF_CROPPED = 0.03, 0.12
_LANDMARKS = (Joint.LEFT_SHOULDER, Joint.LEFT_HIP, Joint.LEFT_KNEE)
_BARE_MIDRIFF = 0.45  # of a row across the waist is skin
_MISNAMED_WORTH = 0.4  # how much of a mask is still right when its garment is misnamed


@dataclass(frozen=True, eq=False)
class Naming:
    kind: Category | None  # as in Parsing
    shares: dict[Part, Floats]  # only the parts that this photo is taken to hold
    certainty: float  # that the garments are named rightly

    def confidences(self) -> tuple[float, ...]:
        """For each Part, the overlap that its mask is expected to have with the true one."""
        best = np.max(list(self.shares.values()), axis=0)
        named = _MISNAMED_WORTH + (1 - _MISNAMED_WORTH) * self.certainty
        confidences = dict.fromkeys(Part, 0.0)
        for part, share in self.shares.items():
            marked = share == best
            overlap = share[marked].sum() / (marked.sum() + share[~marked].sum() + 1e-6)
            confidences[part] = float(overlap * (named if part in CLOTHES else 1))
        return tuple(confidences.values())


def shows_model(logits: Floats, shares: Floats) -> bool:
    """False for a garment alone. `logits` follow KINDS, and `shares` is (len(Part), H, W)."""
    clothes = filled(shares[list(CLOTHES)].sum(axis=0) > 0.5)
    # A face that lies wholly within the clothes is a print.
    bare = (shares[Part.SKIN] + shares[Part.HAIR] > 0.5) & ~clothes
    return not clothes.any() or (KINDS[logits.argmax()] is None and bare.sum() >= 0.02 * clothes.sum())


def one_garment(shares: Floats, logits: Floats) -> Naming:
    cloth = 1 - shares[Part.BACKGROUND]
    kind = list(Category)[logits.argmax()]
    return Naming(kind, {Part.BACKGROUND: 1 - cloth, kind.part: cloth}, float(softmax(logits).max()))


def one_outfit(shares: Floats, maps: dict[Map, Floats], joints: Floats) -> Naming:
    """A dress or separates, never patches of both. `joints` are in the pixels of `shares`."""
    cloth = shares[list(CLOTHES)].sum(axis=0)
    dress_share = float(np.clip(shares[Part.DRESS].sum() / (cloth.sum() + 1e-6), 1e-4, 1 - 1e-4))
    odds = _dress_odds(dress_share, shares, maps[Map.ARMS], joints)
    below, chosen_map = (Part.DRESS, Map.UPPER_IF_DRESS) if odds > 0 else (Part.LOWER, Map.UPPER_IF_SEPARATES)
    leaning = logit(np.clip(maps[chosen_map], 1e-4, 1 - 1e-4))
    if odds > 0:  # the more of the cloth is plainly dress, the less can be worn over it
        leaning += np.float32(np.log(2 * (1 - dress_share)))
    else:
        leaning += 3 * _upper_prior(cloth, maps[Map.ARMS], joints)
    is_upper = expit(1.5 * blur(leaning, 1.5))  # decided here, or a print's colours would decide it in patches
    parts = {part: shares[part] for part in Part if part not in CLOTHES}
    parts |= {Part.UPPER: cloth * is_upper, below: cloth * (1 - is_upper)}
    for scrap, whole in ((Part.UPPER, below), (below, Part.UPPER)):
        if parts[scrap].sum() < (0.2 if whole is Part.DRESS else 0.01) * cloth.sum():
            parts[whole] = parts[whole] + parts.pop(scrap)
            break
    return Naming(None, parts, float(expit(abs(odds))))


def _upper_prior(cloth: Floats, arms: Floats, joints: Floats) -> Floats:
    """From -1 to 1: doubtful cloth is the bottom's on the hips, and the top's on the chest and along the arms."""
    shoulders, hips = (joints[[left, left + 1], 1].mean() for left in _LANDMARKS[:2])
    trunk, bones = max(hips - shoulders, 4), np.zeros(cloth.shape, np.uint8)
    for side in (0, 1):
        arm = joints[np.add([Joint.LEFT_SHOULDER, Joint.LEFT_ELBOW, Joint.LEFT_WRIST], side)]
        elbow = Box.within(size_of(cloth), *arm[1] - 0.05 * trunk, *arm[1] + 0.05 * trunk)
        cv2.polylines(bones, [arm[: 3 if cloth[elbow.slices].mean() > 0.8 else 2].astype(np.int32)], False, 1)
    # Cloth beside a bare arm, or in front of a hidden one, is no sleeve.
    sleeved = (bones > 0) & (cloth > 0.9) & (arms > 0.1)
    on_sleeve = ramp(distance_to(sleeved), 0.11 * trunk, 0.06 * trunk)
    height = np.interp(np.arange(len(cloth)), shoulders + trunk * np.array([0.3, 0.6, 1]), (1, 0, -1))[:, None]
    return (height + (1 - height) * on_sleeve).astype(np.float32)


def _dress_odds(dress_share: float, shares: Floats, arms: Floats, joints: Floats) -> float:
    """As a logit."""
    shoulders, hips, knees = (joints[[left, left + 1]].mean(axis=0) for left in _LANDMARKS)
    (middle, _), top, trunk = hips, shoulders[1], hips[1] - shoulders[1]
    odds = logit(dress_share) - logit(_DRESS_SHARE if knees[1] < 0.95 * len(arms) else _DRESS_SHARE_IF_CROPPED)
    ends_at_hips = shares[Part.DRESS, max(0, int(top + 1.15 * trunk)) :].sum() < 0.1 * shares[Part.DRESS].sum()
    waist = Box.within(
        size_of(arms), middle - 0.15 * trunk, top + 0.45 * trunk, middle + 0.15 * trunk, top + 0.9 * trunk
    )
    midriff = (shares[Part.SKIN] * (1 - arms))[waist.slices].mean(axis=1).max()
    return float(min(odds, -1) if ends_at_hips or midriff > _BARE_MIDRIFF else odds)
