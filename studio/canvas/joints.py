"""Drags a model's joints, which every garment on that model then follows."""

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPolygonF

from core.arrays import Floats
from core.fit.corners import as_points
from core.masks.parts import Joint
from studio.canvas.handles import HandleTool

_ARM = [Joint.LEFT_SHOULDER, Joint.LEFT_ELBOW, Joint.LEFT_WRIST]
_SIDE = [Joint.LEFT_SHOULDER, Joint.LEFT_HIP, Joint.LEFT_KNEE, Joint.LEFT_ANKLE]


class JointTool(HandleTool):
    hint = "Drag a joint to where it really is. Every garment on this model follows."

    def handles(self) -> Floats:
        return self.pair.joints

    def move(self, handles: Floats) -> None:
        self.pair.pose.drag(as_points(handles))

    def keep(self) -> None:
        self.pair.pose.commit("Move Joint", self.pair.pose_history)

    def lines(self) -> list[list[int]]:
        across = [[left, left + 1] for left in (Joint.LEFT_SHOULDER, Joint.LEFT_HIP)]
        return [*across, *([joint + side for joint in limb] for limb in (_ARM, _SIDE) for side in (0, 1))]

    def reach(self) -> QRectF:
        return QPolygonF([QPointF(*point) for point in self.handles()[: Joint.LEFT_KNEE]]).boundingRect()
