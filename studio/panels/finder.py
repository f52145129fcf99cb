"""The search box above a gallery, and its menu of filters and orders."""

from collections.abc import Callable, Mapping
from typing import Any, Generic

from PySide6.QtCore import QSize
from PySide6.QtGui import QAction, QActionGroup
from PySide6.QtWidgets import QHBoxLayout, QLineEdit, QMenu, QToolButton, QWidget

from studio.icons import icon
from studio.panels.controls import set_flag
from studio.state.picture_list import Item, PictureList

REMOVED = "Removed"


class Finder(QWidget, Generic[Item]):
    def __init__(
        self,
        listed: PictureList[Item],
        noun: str,
        filters: list[Mapping[str, Callable[[Item], object] | None]],
        orders: Mapping[str, Callable[[Item], Any] | None],
    ) -> None:
        """One of each group of `filters` applies, at first the first. The last group also offers what is removed."""
        super().__init__()
        self._listed: PictureList[Item] = listed
        self._tests: dict[str, Callable[[Item], object]] = {
            name: test for group in filters for name, test in group.items() if test
        }
        self._orders: Mapping[str, Callable[[Item], Any] | None] = orders
        self.search = QLineEdit(placeholderText="Search", clearButtonEnabled=True)
        self.search.setAccessibleName(f"Search {noun}")
        self.search.textChanged.connect(self._apply)
        self.choices: dict[str, QAction] = {}
        menu = QMenu(self)
        for names in (*filters[:-1], [*filters[-1], REMOVED], orders):
            menu.addSeparator()
            group = QActionGroup(self)
            group.triggered.connect(self._apply)
            for name in names:
                self.choices[name] = QAction(name, group, checkable=True, checked=not group.actions())
                menu.addAction(self.choices[name])
        self._button = QToolButton(popupMode=QToolButton.ToolButtonPopupMode.InstantPopup)
        self._button.setObjectName("filter")
        self._button.setAccessibleName(f"Filter and sort {noun}")
        self._button.setToolTip("Filter and sort")
        self._button.setIcon(icon("funnel"))
        self._button.setIconSize(QSize(20, 16))
        self._button.setMenu(menu)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(4, 0, 8, 0)
        layout.setSpacing(2)
        layout.addWidget(self.search)
        layout.addWidget(self._button)
        self._apply()

    def _apply(self) -> None:
        listed, chosen = self._listed, [name for name, choice in self.choices.items() if choice.isChecked()]
        filters = [name for name in chosen if name in self._tests or name == REMOVED]
        listed.search, listed.shows_removed = self.search.text(), REMOVED in chosen
        listed.tests, listed.order = (
            [self._tests[name] for name in chosen if name in self._tests],
            self._orders[chosen[-1]],
        )
        listed.refresh()
        self.search.setPlaceholderText(", ".join(filters) or "Search")
        set_flag(self._button, "active", bool(filters))
