"""Where the studio keeps its own files."""

from pathlib import Path

import platformdirs

import resources
from core.folders import NAME, data_folder

TITLE = "Try-On Studio"
LAUNCHER_ID = "try-on-studio"
ICON = resources.ROOT / "icon.png"


def sample_project() -> Path:
    return data_folder() / "Sample catalog"


def log_file() -> Path:
    return platformdirs.user_log_path(NAME, appauthor=False, ensure_exists=True) / "studio.log"


def own_presets() -> Path:
    return platformdirs.user_config_path(NAME, appauthor=False) / "presets.json"


def launcher_icon() -> Path:
    return data_folder() / "launcher.ico"
