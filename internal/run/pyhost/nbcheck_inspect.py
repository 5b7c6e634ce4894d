"""Prints, as JSON, where this interpreter keeps its files. It runs on any Python, to tell its version."""

import os
import sys

if sys.path[0] == "":
    del sys.path[0]

import json  # noqa: E402


def editable_folders():  # type: () -> list[str]  # noqa: ANN201
    """Return the source folders of editable installs, which an import hook may serve."""
    from urllib.parse import unquote

    folders = []
    for entry in filter(os.path.isdir, sys.path):
        for name in os.listdir(entry):
            origin = os.path.join(entry, name, "direct_url.json")
            if name.endswith(".dist-info") and os.path.isfile(origin):
                with open(origin, "rb") as file:
                    install = json.load(file)
                if install.get("dir_info", {}).get("editable"):
                    folders.append(unquote(install["url"].removeprefix("file://")))
    return folders


supported = sys.version_info >= (3, 9)
description = {
    "version": sys.version.split()[0],
    "supported": supported,
    "prefix": sys.prefix,
    "paths": [sys.prefix, getattr(sys, "base_prefix", sys.prefix)] + sys.path,
    "editable": editable_folders() if supported else [],
    "stdlib": sorted(getattr(sys, "stdlib_module_names", ["__future__", "math", "os", "sys"])),
}
# On a line of its own, as a .pth file or sitecustomize may have printed.
print("\n" + json.dumps(description))
