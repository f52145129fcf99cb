"""File names from a template, and cells that stay text."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping

from core.errors import StudioError
from core.files import folded, safe_stem
from core.project.results import Result
from core.project.store import Entry

DEFAULT_TEMPLATE = "{sku}_{model}"
FIELDS = ("sku", "title", "style", "garment", "model")
_FIELD = re.compile(r"\{([^{}]*)\}")


def check_template(template: str) -> None:
    known = ", ".join(f"{{{field}}}" for field in FIELDS)
    for name in _FIELD.findall(template):
        if name.lower() not in FIELDS:
            raise StudioError(f"The names cannot use {{{name}}}: choose from {known}.")
    if not _FIELD.search(template) or set("{}") & set(_FIELD.sub("", template)):
        raise StudioError(f"The names need one or more of {known}, each in a pair of braces.")


def fields_of(result: Result, entries: Mapping[str, Entry]) -> dict[str, str]:
    """An outfit's garments are joined by +. A SKU, title or style that is not known is the photo's name."""
    digests = result.sources[1:] if len(result.sources) > 2 else [result.garment]
    garments, model = [entries[digest] for digest in digests if digest in entries], entries.get(result.model)
    ending = f"_{model.name}" if model else "_"
    worn, _, wearer = result.name.rpartition(ending if ending in result.name else "_")

    def joined(field: str) -> str:
        values = [getattr(garment, field) or garment.name for garment in garments]
        if result.is_outfit_by_name and garments:  # only one of its garments is known
            return f"+{worn}+".replace(f"+{garments[0].name}+", f"+{values[0]}+", 1)[1:-1]
        return "+".join(values) or worn

    names = {"garment": joined("name"), "model": model.name if model else wearer}
    return {field: joined(field) for field in ("sku", "title", "style")} | names


def stem_from(template: str, fields: Mapping[str, str]) -> str:
    """No part of it can pass for a formula, so the manifest lists it as it is."""
    stem = safe_stem(_FIELD.sub(lambda found: fields[found[1].lower()], template).replace(";", "_"))
    return f"_{stem[1:]}" if stem[0] in "=+-@" else stem


def names_wanted(name: str) -> set[str]:
    """Folded: the names for which `Numbering` may have given out this one."""
    return {folded(name), re.sub(r"-\d+(\.\w+)$", r"\1", folded(name))}


class Numbering:
    """Gives out names that no two files share, on any system."""

    def __init__(self) -> None:
        self._given, self._tried = set[str](), Counter[str]()

    def candidates(self, stem: str, suffix: str) -> Iterator[str]:
        """NAME.jpg, NAME-2.jpg and so on. Each counts as given once it is yielded."""
        key = folded(stem + suffix)
        while True:
            self._tried[key] += 1
            name = f"{stem}-{self._tried[key]}{suffix}" if self._tried[key] > 1 else stem + suffix
            if folded(name) not in self._given:
                self._given.add(folded(name))
                yield name


def as_text(cell: str) -> str:
    """A spreadsheet runs a cell that starts with =, +, - or @. Some also start a cell at a semicolon or a tab."""
    return re.sub(r"(^|[;\t\r\n])(?=[\s\"]*[=+\-@])", r"\1'", cell)
