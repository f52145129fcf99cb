"""Reads the lists that people keep in spreadsheets."""

import csv
import io
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date, time, timedelta
from pathlib import Path

from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from core.errors import StudioError

MAX_MEGABYTES = 100
WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")
_Lines = Iterator[tuple[int, list[str]]]

csv.field_size_limit(MAX_MEGABYTES * 1_000_000)  # Shopify's descriptions can hold whole pictures


@dataclass(frozen=True)
class Row:
    place: str  # the file and the line, to start a sentence
    cells: dict[str, str]  # by heading, in lower case with single spaces between its words
    problem: str = ""  # why the cells cannot be trusted
    dates: tuple[str, ...] = ()  # the cells that a workbook holds as dates or times


class _DateText(str):
    """A SKU that only looks like a date must be told from one that has become one."""


def read_table(path: Path, is_header: Callable[[set[str]], bool], wanted: str) -> list[Row]:
    """The rows below the header, of every visible sheet that has one. `wanted` describes the header."""
    try:
        if (megabytes := path.stat().st_size / 1e6) > MAX_MEGABYTES:
            raise StudioError(f"{path.name} has {megabytes:.0f} MB, and the limit for a list is {MAX_MEGABYTES}.")
        if path.suffix.lower() in WORKBOOK_SUFFIXES:
            tables = [_below_header(place, lines, is_header) for place, lines in _sheets(path)]
        else:
            tables = [_text_table(path, is_header)]
    except OSError as error:
        raise StudioError(f"{path} cannot be read: {error.strerror or error}.") from error
    except UnicodeError as error:
        raise StudioError(f"{path.name} is not UTF-8 text: save it as CSV UTF-8.") from error
    except CalamineError as error:
        raise StudioError(f"{path.name} cannot be read as a spreadsheet: {error}.") from error
    if all(table is None for table in tables):
        raise StudioError(f"{path.name} has no header row with {wanted}.")
    return [row for table in tables for row in table or ()]


def _text_table(path: Path, is_header: Callable[[set[str]], bool]) -> list[Row] | None:
    text = path.read_text(encoding="utf-8-sig")
    if "\0" in text[:8]:
        raise UnicodeError  # UTF-16 without its mark passes for UTF-8

    def lines(delimiter: str) -> _Lines:
        reader = csv.reader(io.StringIO(text + "\n\n"), delimiter=delimiter, skipinitialspace=True)
        first_line, cells = 1, list[str]()
        for cells in reader:
            yield first_line, cells
            first_line = reader.line_num + 1
        if cells:  # the empty line that was added has been swallowed
            unclosed.add(delimiter)

    unclosed = set[str]()
    for delimiter in ",;\t|":
        if (table := _below_header(f"{path.name}, line", lines(delimiter), is_header)) is not None:
            if delimiter in unclosed:
                raise StudioError(f"{table[-1].place if table else path.name}: a quotation mark is never closed.")
            return table
    return None


def _sheets(path: Path) -> Iterator[tuple[str, _Lines]]:
    with CalamineWorkbook.from_path(path) as book:
        names = [sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
        for name in names:
            rows = book.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
            place = f"{path.name}, {name}, row" if len(names) > 1 else f"{path.name}, row"
            yield place, enumerate(([_as_text(cell) for cell in row] for row in rows), 1)


def _as_text(cell: object) -> str:
    if isinstance(cell, date | time | timedelta):
        return _DateText(cell)
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)


def _below_header(place: str, lines: _Lines, is_header: Callable[[set[str]], bool]) -> list[Row] | None:
    for _, cells in lines:
        if is_header(set(header := _headings(cells))):
            break
    else:
        return None
    rows = []
    for line, cells in lines:
        filled = [(column, text) for column, cell in enumerate(cells) if (text := _trimmed(cell))]
        if not filled or _headings(cells) == header:  # lists that were joined repeat their header
            continue
        values, problem = dict[str, str](), ""
        for column, text in filled:
            if column >= len(header):
                problem = "it has more cells than the header: put quotation marks round text with a separator in it."
            elif header[column]:
                values.setdefault(header[column], text)
        dates = tuple(cell for cell in cells if isinstance(cell, _DateText))
        rows.append(Row(f"{place} {line}", values, problem, dates))
    return rows


def _headings(cells: list[str]) -> list[str]:
    return [" ".join(re.findall(r"[^\W_]+", cell[:100].casefold())) for cell in cells]


def _trimmed(cell: str) -> str:
    """Without spaces, nor the marks with which spreadsheets keep leading zeros: ="007" and '007."""
    text = cell.replace("\xa0", " ").strip("\ufeff\u200b\0").strip()
    kept = re.fullmatch(r"=\"(.*)\"|'(\d+)", text)
    return (kept[1] or kept[2] or "") if kept else text
