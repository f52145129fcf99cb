"""Where the product keeps its own files. TRYON_HOME moves the large ones."""

import os
from pathlib import Path

import platformdirs

NAME = "TryOnStudio"


def data_folder() -> Path:
    return Path(os.environ.get("TRYON_HOME") or platformdirs.user_data_path(NAME, appauthor=False))


def cache_folder() -> Path:
    home = os.environ.get("TRYON_HOME")
    return Path(home, "cache") if home else platformdirs.user_cache_path(NAME, appauthor=False)
