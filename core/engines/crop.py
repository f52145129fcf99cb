"""The part of a model photo that a diffusion engine works on."""

from collections.abc import Collection

import numpy as np

from core.arrays import Box
from core.masks.parts import Category
from core.request import Model

# Top and bottom, in trunk lengths below the shoulders.
_ROWS = {Category.UPPER: (-0.4, 1.5), Category.LOWER: (0.3, 3.3), Category.DRESS: (-0.4, 3.3)}


def engine_crop(model: Model, categories: Collection[Category]) -> Box:
    """Depends on nothing that a garment or a correction changes, so work on the model photo can be reused."""
    parsing = model.parsing
    trunk = parsing.trunk_length
    rows = np.array([parsing.trunk_row(share) for category in categories for share in _ROWS[category]])
    band = Box.within(parsing.size, 0, rows.min(), parsing.size[0], rows.max())
    person = Box.around(parsing.labels[band.slices] > 0)
    bounds = np.array([person.left - 0.3 * trunk, band.top, person.right + 0.3 * trunk, band.bottom])
    return Box.within(model.photo.size, *(bounds * model.photo.size[1] / parsing.size[1]))
