"""Files that ship with the product."""

from importlib.resources import files
from pathlib import Path

ROOT = Path(str(files(__name__)))
WEIGHTS = ROOT / "weights"
SAMPLES = ROOT / "samples"
PARSER_WEIGHTS = WEIGHTS / "parser" / "model.safetensors"
LIGHT_WEIGHTS = WEIGHTS / "light" / "model.safetensors"
GARMENT_ENCODER = WEIGHTS / "compact" / "detail" / "encoder"
PRESETS = ROOT / "presets.json"
