"""Prints, as JSON, where this interpreter keeps its files. It runs on any Python, to tell its version."""

import os
import sys

if sys.path[0] == "":
    del sys.path[0]

import json  # noqa: E402


def lacks_bytecode():  # type: () -> bool  # noqa: ANN201
    """Tell from IPython, which every kernel imports, whether the installer compiled anything."""
    folders = [os.path.join(entry, "IPython", "core") for entry in sys.path]
    return any(os.path.isdir(each) and not os.path.isdir(each + "/__pycache__") for each in folders)


description = {
    "version": sys.version.split()[0],
    "supported": sys.version_info >= (3, 9),
    "prefix": sys.prefix,
    "paths": [sys.prefix, getattr(sys, "base_prefix", sys.prefix)] + sys.path,
    "uncompiled": lacks_bytecode(),
    "stdlib": sorted(getattr(sys, "stdlib_module_names", ["__future__", "math", "os", "sys"])),
}
# On a line of its own, as a .pth file or sitecustomize may have printed.
print("\n" + json.dumps(description))
