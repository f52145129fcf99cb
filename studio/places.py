"""Where the studio keeps its own files."""

from pathlib import Path

import platformdirs

_NAME = "TryOnStudio"


def sample_project() -> Path:
    return platformdirs.user_data_path(_NAME, appauthor=False) / "Sample catalog"


def log_file() -> Path:
    return platformdirs.user_log_path(_NAME, appauthor=False, ensure_exists=True) / "studio.log"


def own_presets() -> Path:
    return platformdirs.user_config_path(_NAME, appauthor=False) / "presets.json"
