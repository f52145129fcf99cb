"""Decides what each garment is as a whole, since the parser's patches can disagree."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit, softmax

from core.arrays import Floats
from core.masks.network import Map
from core.masks.parts import CLOTHES, KINDS, Category, Part
from core.masks.regions import filled

_DRESS_SHARE = 0.1  # of the cloth at which a dress is as likely as separates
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


def one_outfit(shares: Floats, maps: dict[Map, Floats], crotch: float) -> Naming:
    """A dress or separates, never patches of both. `crotch` is a share of the picture's height."""
    cloth = shares[list(CLOTHES)].sum(axis=0)
    dress_share = np.clip(shares[Part.DRESS].sum() / (cloth.sum() + 1e-6), 1e-4, 1 - 1e-4)
    odds = logit(dress_share) - logit(_DRESS_SHARE)
    dress = cloth * (1 - maps[Map.UPPER_IF_DRESS])
    if dress[max(0, int(crotch * len(dress))) :].sum() < 0.05 * dress.sum():  # what ends at the hips is a top
        odds = min(odds, -1)
    below = Part.DRESS if odds > 0 else Part.LOWER
    upper = cloth * maps[Map.UPPER_IF_DRESS if odds > 0 else Map.UPPER_IF_SEPARATES]
    parts = {part: shares[part] for part in Part if part not in CLOTHES}
    parts |= {Part.UPPER: upper, below: cloth - upper}
    for scrap, whole in ((Part.UPPER, below), (below, Part.UPPER)):
        if parts[scrap].sum() < (0.15 if whole is Part.DRESS else 0.01) * cloth.sum():
            parts[whole] = parts[whole] + parts.pop(scrap)
            break
    return Naming(None, parts, float(expit(abs(odds))))
