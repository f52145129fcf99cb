"""The designs in the sample catalog, by their path inside it."""

from dataclasses import replace

from core.rendering.body import ArmPose, Body
from core.rendering.bottoms import Skirt, Trousers
from core.rendering.camera import Studio, Sway
from core.rendering.fabric import Fabric, Graphic
from core.rendering.mannequin import Finish
from core.rendering.scenes import GHOST, TO_MID_THIGH, Figure, Outfit, Product
from core.rendering.tops import Top

_NAVY, _CREAM = "#1f2c4a", "#f1ece0"
_INDIGO = Fabric("#36475f", weave="denim")
_BLACK = Fabric("#2a2a2e")
_MEADOW = Fabric("#22344f", "floral", "#f3e6d6", "#e58f7d", repeat=22)
_POLKA = Fabric("#b02a30", "dots", _CREAM, repeat=4.2)
_SHORT_SLEEVED_GHOST = replace(GHOST, arms=(ArmPose(19, 10), ArmPose(19, 10)))
_RELAXED = Body(arms=(ArmPose(12, 5), ArmPose(11, 7)), stance=(7, 10.5))


def _shop_floor(ground: str) -> Studio:
    return Studio(ground, wall_shadow=0.13, vignette=0.09)


SAMPLES: dict[str, Figure | Product] = {
    "models/ivory-in-grey-tee": Figure(
        Outfit(Top(Fabric("#9a9ea4"), sleeve=13, hem=80, looseness=0.2, seed=3), Trousers(_INDIGO, looseness=0.1)),
        Finish("#ece3d5"),
        _shop_floor("#d9d6d2"),
        TO_MID_THIGH,
        _RELAXED,
        Sway(-1.6),
    ),
    "models/umber-in-white-tank": Figure(
        Outfit(
            Top(Fabric("#eeebe5", weave="rib"), "scoop", sleeve=0, hem=79, looseness=0.05, seed=8),
            Trousers(_BLACK, looseness=0.3, seed=5),
        ),
        Finish("#77503a", "bun", "#211a17"),
        _shop_floor("#e9e3da"),
        TO_MID_THIGH,
        replace(_RELAXED, chest=14.9, waist=12.6, hips=17.8, limbs=1.04),
        Sway(1.8),
    ),
    "models/sand-in-tee-and-trousers": Figure(
        Outfit(
            Top(Fabric("#8fa08c"), "vee", sleeve=13, hem=79, looseness=0.2, seed=14),
            Trousers(Fabric("#8a7a63"), seed=2),
        ),
        Finish("#dbb999", "bob", "#4a3225", shoes="#26211f"),
        _shop_floor("#e8e8ea"),
        body=_RELAXED,
        sway=Sway(-2),
    ),
    "models/tan-in-black-dress": Figure(
        Outfit(Top(_BLACK, "boat", 0, 65.6, 0.05, seed=21), Skirt(_BLACK, 120, flare=0.07, seed=4), is_dress=True),
        Finish("#bd8f6c", "bun", "#33241c", shoes="#6e2528"),
        _shop_floor("#ebe6e0"),
        body=replace(_RELAXED, stance=(9.5, 6)),
        sway=Sway(2),
    ),
    "garments/upper/breton-top": Product(
        Outfit(Top(Fabric(_CREAM, "stripes", _NAVY, repeat=2.5), "boat", 44, 84, 0.6, trim=_NAVY, seed=5))
    ),
    "garments/upper/riviera-tee": Product(
        Outfit(Top(Fabric("#f0e6d2"), looseness=0.7, graphic=Graphic("RIVIERA", "SWIM CLUB", sun="#e0683c"), seed=11)),
        body=_SHORT_SLEEVED_GHOST,
    ),
    "garments/upper/forest-cardigan": Product(
        Outfit(Top(Fabric("#2f5d4b", weave="rib"), "vee", 52, 82, 0.55, buttons="#d8c39a", seed=17))
    ),
    "garments/upper/mustard-blossom-top": Product(
        Outfit(Top(Fabric("#d49a2e", "floral", "#faf3e4", "#8c3f2c", repeat=17), "scoop", 12, 81, 0.5, seed=23)),
        body=_SHORT_SLEEVED_GHOST,
    ),
    "garments/lower/straight-jeans": Product(
        Outfit(bottom=Trousers(Fabric("#506a8a", weave="denim"), 164, looseness=0.55, seed=7))
    ),
    "garments/lower/pleated-midi-skirt": Product(Outfit(bottom=Skirt(Fabric("#b5603f"), 138, pleated=True, seed=9))),
    "garments/dress/meadow-midi-dress": Product(
        Outfit(Top(_MEADOW, "vee", 13, 65.6, 0.3, seed=31), Skirt(_MEADOW, 140, seed=12), is_dress=True),
        body=_SHORT_SLEEVED_GHOST,
    ),
    "garments/dress/polka-dot-dress": Product(
        Outfit(Top(_POLKA, "square", 0, 65.6, 0.1, seed=37), Skirt(_POLKA, 122, flare=0.28, seed=15), is_dress=True)
    ),
}
