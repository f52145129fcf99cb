"""Adds or subtracts the area of one colour under a click."""

from functools import partial

from core.masks.editing import similar_area
from studio.canvas.mask_tool import MaskTool
from studio.canvas.tool import Pointer


class Fill(MaskTool):
    @property
    def hint(self) -> str:
        return f"Click an area of one colour to {self.verb} it; the right button does the opposite."

    def press(self, pointer: Pointer) -> None:
        if self.is_on_photo(pointer) and not pointer.double_click:
            arguments = self.opened.photo.pixels, (pointer.point.x(), pointer.point.y()), self.settings.tolerance
            find_area = partial(self.session.workers.on_cpu, similar_area, *arguments)
            self.mask.mark("Fill", find_area, self.subtracts(pointer))
