"""The model card that a round leaves beside its weights."""

from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

from core.datasets import is_dataset
from core.device import best_device
from core.files import replacing
from core.training.loop import History, Round

CARD_FILE = "training.md"
_NON_COMMERCIAL = (
    "Non-commercial: VITON-HD and DressCode allow no use in a shop, and neither do weights learnt from them"
)


@dataclass(frozen=True)
class Trained:
    folder: Path  # that holds the weights
    history: History
    examples: int


def write_card(round: Round, trained: Trained, command: str, licence: str) -> None:
    """Weights carry all their rounds' licences, so a further round adds to the card."""
    path, losses = trained.folder / CARD_FILE, trained.history.losses
    tenth = max(1, len(losses) // 10)
    facts = {
        "Command": f"`{command}`",
        "Data": f"{trained.examples:,} examples from `{round.data.resolve().name}`",
        "Licence of the data": _NON_COMMERCIAL if is_dataset(round.data) else licence,
        "Training": f"{len(losses):,} steps in {trained.history.seconds / 60:.1f} minutes, on {best_device().type}",
        "Loss": f"{fmean(losses[:tenth]):.4f} over the first tenth of them, {fmean(losses[-tenth:]):.4f} over the last",
    }
    card = path.read_text(encoding="utf-8") if path.exists() else f"# Training of `{round.name}`\n"
    rows = "".join(f"- {name}: {fact}\n" for name, fact in facts.items())
    if card.endswith(rows):  # a round that had already ended was run again
        return
    with replacing(path) as file:
        file.write(f"{card}\n## Round {card.count('## Round') + 1}\n\n{rows}".encode())
