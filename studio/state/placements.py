"""The placements and poses that have been opened. Each is saved whenever it changes."""

from dataclasses import dataclass, replace

from core.arrays import Point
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
        if key not in self._placings:
            placement = Draggable(project.placement(*key))
            placement.changed.connect(lambda: save(project.save_placement, *key, placement.committed))
            placement.changed.connect(lambda: self._share_worn_over(key))
            shared_pose, pose_history = self._pose(model)
            self._placings[key] = Placing(placement, shared_pose, self._histories.new(), pose_history)
        return self._placings[key]

    async def copy(self, source: str, target: str) -> None:
        """Gives one photo the placements and joints of another, each as a step that can be undone."""
        for key in await self._workers.on_disk(self._project.placed_with, source):
            model, garment = (target if digest == source else digest for digest in key[:2])
            placing = self.of(model, garment, key[2])
            placing.placement.drag(await self._workers.on_disk(self._project.placement, *key))
            placing.placement.commit("Copy", placing.history)
        if joints := await self._workers.on_disk(self._project.joints, source):
            pose, history = self._pose(target)
            pose.drag(joints)
            pose.commit("Copy", history)

    def _pose(self, model: str) -> tuple[Pose, History]:
        if model not in self._poses:
            pose = Draggable(self._project.joints(model))
            self._poses[model] = pose, self._histories.new()
            pose.changed.connect(lambda: self._workers.save(self._project.save_joints, model, pose.committed))
        return self._poses[model]

    def _share_worn_over(self, source: tuple[str, str, Category]) -> None:
        worn_over = self._placings[source].placement.committed.worn_over
        for key, placing in self._placings.items():
            if key[1:] == source[1:]:
                placing.placement.committed = placing.placement.live = replace(
                    placing.placement.committed, worn_over=worn_over
                )
