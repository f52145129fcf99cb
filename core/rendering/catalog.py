"""Random labelled pictures, and `python -m core.rendering.catalog DIR`, which writes the sample catalog."""

import argparse
from pathlib import Path
from random import Random

from core.images import save_image
from core.rendering.camera import Rendering
from core.rendering.samples import SAMPLES
from core.rendering.variety import design_figure, design_product


def random_figure(seed: int, size: tuple[int, int] = (768, 1024)) -> Rendering:
    """A dressed, front-facing mannequin in a picture of `size` (width, height)."""
    return design_figure(Random(int(seed))).render(size)


def random_garment(seed: int, size: tuple[int, int] = (768, 1024)) -> Rendering:
    """A product photo of one garment in a picture of `size` (width, height)."""
    return design_product(Random(int(seed))).render(size)


def write_catalog(folder: Path, size: tuple[int, int] = (900, 1200)) -> None:
    for name, design in SAMPLES.items():
        save_image(folder / f"{name}.jpg", design.render(size, oversampling=2).pixels)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Write the sample catalog.")
    parser.add_argument("folder", type=Path)
    write_catalog(parser.parse_args().folder)
