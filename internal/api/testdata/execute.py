"""Runs each list of cells on stdin in a fork, and prints as JSON which cells of each raise."""

import json
import os
import sys

sys.path[:0] = [os.getcwd(), os.path.abspath("src")]
sys.dont_write_bytecode = True
for cells in json.load(sys.stdin):
    if os.fork() == 0:
        namespace = {"__name__": "__main__"}
        failed = []
        for number, cell in enumerate(cells, 1):
            try:
                exec(cell, namespace)
            except (ImportError, AttributeError, TypeError):
                failed.append(number)
        print(json.dumps(failed), flush=True)
        os._exit(0)
    os.wait()
