"""Random designs for figures and garments."""

import colorsys
from dataclasses import replace
from random import Random
from typing import get_args

from core.rendering.body import ARM, HAND_ON_HIP, SOLE, WAIST, ArmPose, Body
from core.rendering.bottoms import Skirt, Trousers
from core.rendering.camera import Studio, Sway
from core.rendering.fabric import Fabric, Graphic, Pattern
from core.rendering.fields import Box
from core.rendering.mannequin import Finish, HairStyle
from core.rendering.scenes import Figure, Outfit, Product
from core.rendering.tops import Neckline, Top

_SKINS = ("#efe9de", "#f0d9c6", "#e3c3a6", "#d6ab88", "#c1906a", "#a5714e", "#7f5238", "#583828", "#3d2820")
_HAIRS = ("#1c1816", "#33241c", "#5a3a26", "#8a4a28", "#b8935e", "#d5c39c")
_DENIMS = ("#26364f", "#3a5578", "#5c7ca0", "#8fa9c4", "#2c2d31")
_WORDS = ("COAST", "SUNDAY", "Bloom", "NORTH", "STUDIO", "hello", "WANDER", "No. 27", "RIVIERA", "Easy Days")
_CAPTIONS = ("", "", "SINCE 1984", "slow mornings", "ATHLETIC CLUB")
_REPEATS: dict[Pattern, tuple[float, float]] = {
    "plain": (1, 1),
    "stripes": (1.6, 9),
    "pinstripes": (1.4, 5),
    "checks": (3, 12),
    "dots": (2.5, 9),
    "floral": (12, 36),
}


def design_figure(rng: Random) -> Figure:
    body = replace(_build(rng), arms=(_arm_pose(rng), _arm_pose(rng)), stance=(rng.uniform(6, 13), rng.uniform(6, 13)))
    skin = rng.choice(_SKINS)
    finish = Finish(skin, rng.choice(get_args(HairStyle)), rng.choice(_HAIRS), rng.choice([None, _colour(rng)]))
    bottom = SOLE + rng.uniform(5, 16) if rng.random() < 0.5 else rng.uniform(100, 120)
    aside = rng.uniform(-4, 4)
    view = Box(aside - body.reach - 3, -rng.uniform(5, 14), aside + body.reach + 3, bottom)
    ground = _hex(rng.random(), rng.uniform(0, 0.08), rng.uniform(0.74, 0.99))
    studio = Studio(ground, rng.uniform(-1, 1), rng.uniform(0, 0.25), rng.uniform(0, 0.12))
    return Figure(_outfit(rng), finish, studio, view, body, Sway(rng.uniform(-3, 3), rng.uniform(-0.03, 0.03)))


def design_product(rng: Random) -> Product:
    kind = rng.choices(["top", "trousers", "skirt", "dress"], [9, 4, 3, 4])[0]
    if kind == "top":
        outfit = Outfit(top=_top(rng))
    elif kind == "dress":
        outfit = _dress(rng)
    else:
        outfit = Outfit(bottom=_trousers(rng) if kind == "trousers" else _skirt(rng))
    short_sleeved = outfit.top is not None and outfit.top.sleeve < 25
    pose = ArmPose(rng.uniform(10, 28) if short_sleeved else rng.uniform(6, 14), rng.uniform(0, 6))
    stance = rng.uniform(8.5, 14)
    body = replace(_build(rng), arms=(pose, pose), stance=(stance, stance))
    ground = rng.choice(["#ffffff", "#f6f6f6", _hex(rng.random(), rng.uniform(0, 0.04), rng.uniform(0.88, 0.98))])
    studio = Studio(ground, rng.uniform(-1, 1), rng.choice([0, 0, rng.uniform(0.1, 0.35)]))
    return Product(outfit, studio, body, rng.uniform(0.03, 0.12))


def _build(rng: Random) -> Body:
    weight = rng.uniform(-0.4, 1.2)
    if rng.random() < 0.25:
        return Body(18 + weight, 16.4 + weight, 14.2 + 1.6 * weight, 16.8 + weight, 0.9, 1.1 + 0.06 * weight)
    hips = 17 + 1.8 * weight
    return Body(15.8 + weight, 14.4 + 1.3 * weight, 11.8 + 2.2 * weight, hips, rng.uniform(1.8, 3.2), 1 + 0.1 * weight)


def _arm_pose(rng: Random) -> ArmPose:
    if rng.random() < 0.12:
        return HAND_ON_HIP
    upper = rng.uniform(7, 20)
    return ArmPose(upper, upper + rng.uniform(-8, 3))


def _outfit(rng: Random) -> Outfit:
    kind = rng.random()
    if kind < 0.28:
        return _dress(rng)
    bottom = _skirt(rng) if kind < 0.5 else _trousers(rng)
    top = _top(rng)
    if isinstance(bottom, Skirt) or rng.random() < 0.3:
        top = replace(top, hem=bottom.waist + rng.choice([0.6, 0.6, 0.6, -5]))
    return Outfit(top, bottom)


def _dress(rng: Random) -> Outfit:
    skirt = _skirt(rng)
    bodice = replace(_top(rng), fabric=skirt.fabric, hem=skirt.waist + 0.6, graphic=None, pocket=False)
    return Outfit(bodice, skirt, is_dress=True)


def _top(rng: Random) -> Top:
    fabric = _fabric(rng)
    graphic = Graphic(
        rng.choice(_WORDS), rng.choice(_CAPTIONS), _colour(rng), rng.choice([None, _colour(rng)]), rng.uniform(15, 25)
    )
    detail = rng.random()
    return Top(
        fabric,
        neckline=rng.choice(["crew", *get_args(Neckline)]),
        sleeve=rng.choice([0, rng.uniform(9, 22), rng.uniform(12, 18), rng.uniform(38, ARM - 1), ARM - 1]),
        hem=rng.uniform(73, 89),
        looseness=rng.random(),
        trim=_colour(rng) if rng.random() < 0.15 else None,
        graphic=graphic if fabric.pattern == "plain" and detail < 0.45 else None,
        buttons=_colour(rng) if detail > 0.82 else None,
        pocket=0.7 < detail < 0.87,
        seed=rng.randrange(10_000),
    )


def _trousers(rng: Random) -> Trousers:
    fabric = Fabric(rng.choice(_DENIMS), weave="denim") if rng.random() < 0.4 else _fabric(rng)
    hem = rng.uniform(99, 122) if rng.random() < 0.3 else rng.uniform(150, 166)
    return Trousers(fabric, hem, rng.uniform(WAIST, 72), rng.random(), rng.randrange(10_000))


def _skirt(rng: Random) -> Skirt:
    hem, waist, flare = rng.uniform(104, 160), rng.uniform(WAIST - 3, WAIST + 1), rng.uniform(0, 0.24)
    return Skirt(_fabric(rng), hem, waist, flare, rng.random() < 0.2, rng.randrange(10_000))


def _fabric(rng: Random) -> Fabric:
    pattern = rng.choices(list(_REPEATS), [11, 3, 1, 2, 1, 3])[0]
    repeat = rng.uniform(*_REPEATS[pattern])
    return Fabric(_colour(rng), pattern, _colour(rng), _colour(rng), repeat, "rib" if rng.random() < 0.15 else "jersey")


def _colour(rng: Random) -> str:
    """Shops sell much more white and black than a uniform draw would give."""
    white, black, dyed = ((0, 0.06), (0.92, 1)), ((0, 0.3), (0.08, 0.22)), ((0.08, 0.85), (0.3, 0.92))
    saturation, value = rng.choices([white, black, dyed], [2, 1.5, 6.5])[0]
    return _hex(rng.random(), rng.uniform(*saturation), rng.uniform(*value))


def _hex(hue: float, saturation: float, value: float) -> str:
    return "#" + bytes(round(255 * channel) for channel in colorsys.hsv_to_rgb(hue, saturation, value)).hex()
