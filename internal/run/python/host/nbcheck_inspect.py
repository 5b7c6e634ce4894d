"""Prints where this interpreter keeps its files. It runs on any Python, to tell its version.

Importing json would take half as long again as starting Python, so the answer is NAME=value pairs
between NULs.
"""

import os
import sys

if sys.path[0] == "":
    del sys.path[0]


def lacks_bytecode():  # type: () -> bool  # noqa: ANN201
    """Tell from IPython, which every kernel imports, whether the installer compiled anything."""
    folders = [os.path.join(entry, "IPython", "core") for entry in sys.path]
    return any(os.path.isdir(each) and not os.path.isdir(each + "/__pycache__") for each in folders)


answer = [
    "version=" + sys.version.split()[0],
    "supported=" + str(sys.version_info >= (3, 9)),
    "prefix=" + sys.prefix,
    "prefix=" + getattr(sys, "base_prefix", sys.prefix),
    "standard=" + os.path.dirname(os.__file__),
    "uncompiled=" + str(lacks_bytecode()),
    "stdlib=" + " ".join(sorted(getattr(sys, "stdlib_module_names", ["__future__", "math", "os", "sys"]))),
] + ["path=" + path for path in sys.path]
# On a line of its own, as a .pth file or sitecustomize may have printed.
sys.stdout.flush()
encode = getattr(os, "fsencode", None) or str.encode  # Python 2 has only the latter
os.write(1, encode("\n" + "\0".join(answer) + "\n"))
os._exit(0)  # an orderly end takes a seventh of the time
