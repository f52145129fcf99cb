"""The two kinds of picture: a dressed mannequin, and a garment on an invisible one."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from core.masks.parts import Part
from core.rendering.body import SOLE, ArmPose, Body
from core.rendering.bottoms import Skirt, Trousers, sew_skirt, sew_trousers
from core.rendering.camera import Camera, Rendering, Studio, Sway
from core.rendering.fields import Box, Grid
from core.rendering.head import hair_behind, hair_in_front, head
from core.rendering.lighting import Surface
from core.rendering.mannequin import Finish, hands, shoes, trunk_and_forearms
from core.rendering.tops import Top, sew_top

FULL_LENGTH = Box(-45, -12, 45, SOLE + 11)
TO_MID_THIGH = Box(-35, -8, 35, 112)
GHOST = Body(15.2, 14.4, 12.2, 16.0, 2.3, 0.96, arms=(ArmPose(11, 3), ArmPose(11, 3)), stance=(10.5, 10.5))


@dataclass(frozen=True)
class Outfit:
    """With `is_dress`, the top and the skirt are one garment."""

    top: Top | None = None
    bottom: Trousers | Skirt | None = None
    is_dress: bool = False

    def sew_top(self, grid: Grid, body: Body) -> tuple[Surface, ...]:
        return sew_top(grid, body, self.top, Part.DRESS if self.is_dress else Part.UPPER) if self.top else ()

    def sew_bottom(self, grid: Grid, body: Body) -> Iterator[Surface]:
        if isinstance(self.bottom, Trousers):
            yield sew_trousers(grid, body, self.bottom)
        elif self.bottom:
            yield sew_skirt(grid, body, self.bottom, Part.DRESS if self.is_dress else Part.LOWER)


@dataclass(frozen=True)
class Figure:
    outfit: Outfit
    finish: Finish
    studio: Studio
    view: Box = FULL_LENGTH
    body: Body = field(default_factory=Body)
    sway: Sway = field(default_factory=Sway)

    def render(self, size: tuple[int, int], oversampling: int = 1) -> Rendering:
        camera = Camera(self.view, size, self.studio, oversampling)
        return camera.photograph_figure(self._surfaces(camera.grid), self.body.joints(), self.sway)

    def _surfaces(self, grid: Grid) -> Iterator[Surface]:
        trunk, forearms = trunk_and_forearms(grid, self.body, self.finish)
        yield from hair_behind(grid, self.finish)
        yield trunk
        if self.finish.shoes:
            yield from shoes(grid, self.body, self.finish.shoes)
        yield from self.outfit.sew_bottom(grid, self.body)
        yield forearms
        yield from self.outfit.sew_top(grid, self.body)[-1:]
        yield from hands(grid, self.body, self.finish)
        yield from head(grid, self.finish)
        yield from hair_in_front(grid, self.finish)


@dataclass(frozen=True)
class Product:
    """`margin` is the least share of the picture left empty on each side."""

    outfit: Outfit
    studio: Studio = field(default_factory=Studio)
    body: Body = GHOST
    margin: float = 0.07

    def render(self, size: tuple[int, int], oversampling: int = 1) -> Rendering:
        camera = Camera(self._view(), size, self.studio, oversampling)
        return camera.photograph_garment(self._surfaces(camera.grid))

    def _surfaces(self, grid: Grid) -> Iterator[Surface]:
        yield from self.outfit.sew_bottom(grid, self.body)
        yield from self.outfit.sew_top(grid, self.body)

    def _view(self) -> Box:
        """Frame the garment by measuring a thumbnail of it."""
        camera = Camera(Box(-60, 20, 60, SOLE + 3), (120, 160), self.studio)
        grid = camera.grid
        filled = camera.photograph_garment(self._surfaces(grid)).labels > 0
        across, down = grid.x[0, filled.any(axis=0)], grid.y[filled.any(axis=1), 0]
        zoom_out = 1 / (1 - 2 * self.margin)
        half_width, half_height = float(abs(across).max() + 0.5), float(down[-1] - down[0] + 1) / 2
        middle = float(down[0] + down[-1]) / 2
        return Box(
            -half_width * zoom_out,
            middle - half_height * zoom_out,
            half_width * zoom_out,
            middle + half_height * zoom_out,
        )
