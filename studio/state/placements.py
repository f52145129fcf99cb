"""The placements and poses that have been opened. Each is saved whenever it changes."""

from dataclasses import dataclass, replace

from core.fit.corners import Point
from core.fit.placement import Placement
from core.masks.parts import Category
from core.project.store import Project
from studio.state.edits import Draggable
from studio.state.history import Histories, History
from studio.state.workers import Workers

Pose = Draggable[tuple[Point, ...] | None]  # None follows the predicted joints


@dataclass(frozen=True)
class Placing:
    placement: Draggable[Placement]
    pose: Pose  # shared by every garment on the model
    history: History
    pose_history: History


class Placements:
    def __init__(self, project: Project, workers: Workers, histories: Histories) -> None:
        self._project, self._workers, self._histories = project, workers, histories
        self._placings: dict[tuple[str, str, Category], Placing] = {}
        self._poses: dict[str, tuple[Pose, History]] = {}

    def of(self, model: str, garment: str, category: Category) -> Placing:
        project, save, key = self._project, self._workers.save, (model, garment, category)
        if model not in self._poses:
            pose = Draggable(project.joints(model))
            self._poses[model] = pose, self._histories.new()
            pose.changed.connect(lambda: save(project.save_joints, model, pose.committed))
        if key not in self._placings:
            placement = Draggable(project.placement(*key))
            placement.changed.connect(lambda: save(project.save_placement, *key, placement.committed))
            placement.changed.connect(lambda: self._share_worn_over(key))
            shared_pose, pose_history = self._poses[model]
            self._placings[key] = Placing(placement, shared_pose, self._histories.new(), pose_history)
        return self._placings[key]

    def _share_worn_over(self, source: tuple[str, str, Category]) -> None:
        worn_over = self._placings[source].placement.committed.worn_over
        for key, placing in self._placings.items():
            if key[1:] == source[1:]:
                placing.placement.committed = placing.placement.live = replace(
                    placing.placement.committed, worn_over=worn_over
                )
