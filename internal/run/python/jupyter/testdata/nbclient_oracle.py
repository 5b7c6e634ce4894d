"""Usage: nbclient_oracle.py PYTHON NOTEBOOK...  Executes notebooks in place with nbclient."""

import json
import os
import sys

import nbformat
from jupyter_client.kernelspec import KernelSpec
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import CellTimeoutError


class Manager(AsyncKernelManager):
    kernel_spec = KernelSpec(argv=[sys.argv[1], "-m", "ipykernel_launcher", "-f", "{connection_file}"])
    ipykernel = True


def execute(path):
    notebook = nbformat.read(path, 4)
    manager = Manager(transport="ipc", ip=os.path.join(os.environ["HOME"], "k"))
    client = NotebookClient(notebook, km=manager, allow_errors=True, timeout=30, shutdown_kernel="immediate")
    client.execute(cwd=os.path.dirname(os.path.abspath(path)), cleanup_kc=True)
    with open(path, "w") as file:
        json.dump(notebook, file)  # nbformat would split texts into lines


for path in sys.argv[2:]:
    try:
        execute(path)
    except CellTimeoutError:  # on a busy machine, nbclient now and then hangs on Output widgets
        execute(path)
