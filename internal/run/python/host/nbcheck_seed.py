"""A hook that seeds random, numpy and torch, each as soon as it is imported, and imports neither."""

from __future__ import annotations

import importlib.util
import os
import random
import sys
from typing import Any


def start(seed: int) -> None:
    _seed_random(seed)
    waiting = {"numpy.random": _seed_numpy, "torch": _seed_torch}
    for name in list(waiting):
        if name in sys.modules:
            waiting.pop(name)(sys.modules[name], seed)

    class Finder:
        def find_spec(self, name: str, *_: Any) -> Any:
            seeder = waiting.pop(name, None)  # so that the search below passes this finder by
            if seeder is None:
                return None
            try:
                spec = importlib.util.find_spec(name)
            finally:
                waiting[name] = seeder  # the caller may only be asking whether it exists
            if spec is not None and spec.loader is not None:
                execute = spec.loader.exec_module

                def exec_module(module: Any) -> None:
                    execute(module)
                    seeder(module, seed)

                vars(spec.loader)["exec_module"] = exec_module
            return spec

    sys.meta_path.insert(0, Finder())


def _seed_random(seed: int) -> None:
    random.seed(seed)
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if shell is None:
        return

    def before_first_cell() -> None:  # a fresh kernel draws numbers as it starts, and a forked one does not
        shell.events.unregister("pre_execute", before_first_cell)
        random.seed(seed)

    shell.events.register("pre_execute", before_first_cell)


def _seed_numpy(module: Any, seed: int) -> None:
    module.seed(seed)
    # default_rng() takes its entropy from here. Each generator, in a fork too, still gets its own.
    entropy = random.Random(seed)
    sys.modules["numpy.random.bit_generator"].__dict__["randbits"] = entropy.getrandbits
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(
            after_in_parent=entropy.random, after_in_child=lambda: entropy.seed(entropy.getrandbits(128))
        )


def _seed_torch(module: Any, seed: int) -> None:
    module.manual_seed(seed)
