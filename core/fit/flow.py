"""Settles a fitted garment onto the figure with the warping network. torch is imported only when it runs."""

from dataclasses import replace

import cv2
import numpy as np

from core.arrays import Flags, Mask, as_mask, flags_at, masked, size_of
from core.fit.layout import Layout
from core.fit.sheet import Piece
from core.masks.parts import Part


def figure_maps(labels: Mask, worn: Flags, front: Flags) -> Mask:
    """(H, W, FIGURE_CHANNELS): all that the network is told about the person."""
    skin = (labels == Part.SKIN) & ~worn
    return cv2.merge([as_mask(each) for each in (worn, skin, (labels > 0) & ~skin & ~worn, front)])


def figure_on_sheet(layout: Layout, labels: Mask, worn: Flags) -> Mask:
    """`labels` and `worn` have the parsing's size."""
    front = layout.layers.front > 0.5
    labels = cv2.resize(labels, size_of(front), interpolation=cv2.INTER_NEAREST_EXACT)
    return layout.sheet.take(figure_maps(labels, flags_at(worn, size_of(front)), front), layout.layers.scale)


def settled(layout: Layout) -> list[Piece]:
    from core.fit.flow_network import predict_flow

    figure = figure_on_sheet(layout, layout.body.parsing.labels, layout.worn)
    flow = predict_flow(masked(layout.shown(), ~figure[..., 3]), figure)
    source = flow + np.dstack(np.meshgrid(*map(np.arange, layout.sheet.size))).astype(np.float32)
    return [
        replace(piece, layout=cv2.remap(piece.layout, source, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE))
        for piece in layout.pieces
    ]
