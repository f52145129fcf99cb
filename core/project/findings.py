"""The little that the lists need to know of each prediction, kept so that reopening reads none of them."""

from dataclasses import dataclass

from core.masks.layers import Layer
from core.masks.parts import Category, Parsing
from core.project.store import Project

_MASKS = [(layer, category) for layer in (Layer.REPLACE, Layer.CUTOUT) for category in Category]
_PLACES = {mask: place for place, mask in enumerate(_MASKS)}


@dataclass(frozen=True)
class Finding:
    parser: str  # Predictions.parser
    category: Category  # as recognised
    confidences: bytes  # a percentage for each of _MASKS

    @classmethod
    def of(cls, parser: str, parsing: Parsing) -> "Finding":
        percentages = (int(100 * layer.confidence(parsing, category)) for layer, category in _MASKS)
        return cls(parser, parsing.main_category, bytes(percentages))

    def confidence(self, layer: Layer, category: Category | None) -> float:
        return self.confidences[_PLACES[layer, category or self.category]] / 100


def saved_findings(project: Project) -> dict[str, Finding]:
    rows = project.database.run("SELECT digest, parser, kind, confidences FROM findings")
    return {digest: Finding(parser, Category(kind), confidences) for digest, parser, kind, confidences in rows}


def save_finding(project: Project, digest: str, finding: Finding) -> None:
    values = digest, finding.parser, finding.category, finding.confidences
    project.database.run("REPLACE INTO findings VALUES (?, ?, ?, ?)", *values)
