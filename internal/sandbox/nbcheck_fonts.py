"""Prints the name of matplotlib's font cache and then its content, or nothing without matplotlib."""

import importlib
import importlib.util
from pathlib import Path

if importlib.util.find_spec("matplotlib"):
    importlib.import_module("matplotlib.font_manager")
    folder = Path(importlib.import_module("matplotlib").get_cachedir())
    newest = max(folder.glob("fontlist-v*.json"), key=lambda file: file.stat().st_mtime)
    print(newest.name)
    print(newest.read_text())
