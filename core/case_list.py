"""Reads the list of cases that `tryon batch` runs."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from core.cases import Case
from core.errors import StudioError
from core.files import folded, safe_stem
from core.masks.parts import Category
from core.tables import read_table

_REQUIRED = ("model", "garment")
_Listing = Callable[[Path], dict[str, Path]]


@dataclass(frozen=True)
class CaseList:
    cases: dict[str, Case]  # by the stem of the result's file
    problems: list[str]  # a sentence for each row that cannot run


def read_case_list(path: Path) -> CaseList:
    cases, problems, taken = {}, [], set[str]()
    listing = cache(_by_folded_name)
    for row in read_table(path, set(_REQUIRED).issubset, "the columns model and garment"):
        try:
            if row.problem:
                raise StudioError(row.problem)
            case = _case(row.cells, path.parent, listing)
            name = safe_stem(row.cells.get("name", "").removesuffix(".png") or f"{case.model.stem}_{case.garment.stem}")
            if folded(name) in taken:
                raise StudioError(f"an earlier row already has the name {name}.")
        except StudioError as error:
            problems.append(f"{row.place}: {error}")
        else:
            cases[name] = case
            taken.add(folded(name))
    if not cases and not problems:
        raise StudioError(f"{path.name} lists no cases.")
    return CaseList(cases, problems)


def _case(row: dict[str, str], folder: Path, listing: _Listing) -> Case:
    for column in _REQUIRED:
        if not row.get(column):
            raise StudioError(f"the {column} column is empty.")
        if "\0" in row[column]:
            raise StudioError(f"the {column} column holds a character that no file name can.")
    category = row.get("category", "").lower()
    if category and category not in tuple(Category):
        raise StudioError(f"the category {row['category']!r} is not upper, lower or dress.")
    model, garment = (_located(folder / row[column].replace("\\", "/"), listing) for column in _REQUIRED)
    return Case(model, garment, Category(category) if category else None)


def _located(path: Path, listing: _Listing) -> Path:
    """A list from Windows or macOS may spell a name's capitals and accents otherwise than the disk does."""
    if os.path.lexists(path) or path.parent == path:
        return path
    folder = _located(path.parent, listing)
    return listing(folder).get(folded(path.name), folder / path.name)


def _by_folded_name(folder: Path) -> dict[str, Path]:
    return {folded(path.name): path for path in sorted(folder.glob("*"))}
