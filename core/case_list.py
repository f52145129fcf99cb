"""Reads the list of cases that `tryon batch` runs."""

import csv
import io
from dataclasses import dataclass
from pathlib import Path

from core.cases import Case
from core.errors import StudioError
from core.files import safe_stem
from core.masks.parts import Category

_REQUIRED = ("model", "garment")


@dataclass(frozen=True)
class CaseList:
    cases: dict[str, Case]  # by the stem of the result's file
    problems: list[str]  # a sentence for each row that cannot run


def read_case_list(path: Path) -> CaseList:
    cases, problems, taken = {}, [], set[str]()
    for line, row in _rows(path):
        try:
            case = _case(row, path.parent)
            name = safe_stem(row.get("name", "").removesuffix(".png") or f"{case.model.stem}_{case.garment.stem}")
            if name.casefold() in taken:
                raise StudioError(f"an earlier row already has the name {name}.")
        except StudioError as error:
            problems.append(f"{path.name}, line {line}: {error}")
        else:
            cases[name] = case
            taken.add(name.casefold())
    if not cases and not problems:
        raise StudioError(f"{path.name} lists no cases.")
    return CaseList(cases, problems)


def _case(row: dict[str, str], folder: Path) -> Case:
    for column in _REQUIRED:
        if not row.get(column):
            raise StudioError(f"the {column} column is empty.")
        if "\0" in row[column]:
            raise StudioError(f"the {column} column holds a character that no file name can.")
    category = row.get("category", "").lower()
    if category and category not in tuple(Category):
        raise StudioError(f"the category {row['category']!r} is not upper, lower or dress.")
    model, garment = (folder / row[column].replace("\\", "/") for column in _REQUIRED)
    return Case(model, garment, Category(category) if category else None)


def _rows(path: Path) -> list[tuple[int, dict[str, str]]]:
    """The rows below the header, with their line numbers. Spreadsheets also save with semicolons or tabs."""
    try:
        text = path.read_text(encoding="utf-8-sig")
        for delimiter in ",;\t":
            reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
            rows = ([cell.strip() for cell in row] for row in reader)
            for row in rows:
                header = [cell.lower() for cell in row]
                if set(_REQUIRED) <= set(header):
                    below = [(reader.line_num, row) for row in rows if any(row)]
                    if len(list(csv.reader(io.StringIO(text + "\n\n"), reader.dialect))[-1]):
                        raise StudioError(f"{path.name} has a quotation mark that is never closed.")
                    return [(line, dict(zip(header, row, strict=False))) for line, row in below]
    except OSError as error:
        raise StudioError(f"{path} cannot be read: {error.strerror}.") from error
    except (UnicodeDecodeError, csv.Error) as error:
        raise StudioError(f"{path.name} is not UTF-8 text: save it as CSV UTF-8.") from error
    raise StudioError(f"{path.name} has no header row with the columns model and garment.")
