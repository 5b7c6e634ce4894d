"""Prints, as JSON, where this interpreter keeps its files. It runs on any Python, to tell its version."""

import os
import sys

if sys.path[0] == "":
    del sys.path[0]

import json  # noqa: E402


def editable_folders():  # type: () -> list[str]  # noqa: ANN201
    """Return the source folders of editable installs. Those that are out of sight are not on sys.path."""
    folders = []
    for entry in filter(os.path.isdir, sys.path):
        for name in os.listdir(entry):
            path = os.path.join(entry, name)
            if name.endswith(".pth") and os.path.isfile(path):
                with open(path, encoding="utf-8-sig", errors="replace") as lines:
                    named = [
                        line.rstrip() for line in lines if not line.startswith(("#", "import ", "import\t"))
                    ]
                folders += [os.path.normpath(os.path.join(entry, line)) for line in named if line]
            elif name.endswith(".dist-info") and os.path.isfile(path + "/direct_url.json"):
                with open(path + "/direct_url.json", "rb") as file:
                    install = json.load(file)
                if install.get("dir_info", {}).get("editable"):
                    from urllib.parse import unquote

                    folders.append(unquote(install["url"].removeprefix("file://")))
    return folders


def lacks_bytecode():  # type: () -> bool  # noqa: ANN201
    """Tell from IPython, which every kernel imports, whether the installer compiled anything."""
    folders = [os.path.join(entry, "IPython", "core") for entry in sys.path]
    return any(os.path.isdir(each) and not os.path.isdir(each + "/__pycache__") for each in folders)


supported = sys.version_info >= (3, 9)
description = {
    "version": sys.version.split()[0],
    "supported": supported,
    "prefix": sys.prefix,
    "paths": [sys.prefix, getattr(sys, "base_prefix", sys.prefix)] + sys.path,
    "editable": editable_folders() if supported else [],
    "uncompiled": lacks_bytecode(),
    "stdlib": sorted(getattr(sys, "stdlib_module_names", ["__future__", "math", "os", "sys"])),
}
# On a line of its own, as a .pth file or sitecustomize may have printed.
print("\n" + json.dumps(description))
