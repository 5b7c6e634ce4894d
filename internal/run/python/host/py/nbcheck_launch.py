"""Takes a process from its start to one document, directly or through forks.

An engine's script is a module with main(), which runs the document. It may also have prepare(args),
which runs once before any fork and must start no thread; warm(args), which follows that in a warm
process only; and importing(), a context manager around preloaded imports.
The working folder is not on sys.path until the script puts it there.
"""

from __future__ import annotations

import functools
import gc
import json
import os
import sys
from contextlib import nullcontext
from typing import Any, NoReturn

import nbcheck_channel as channel
import nbcheck_host as host


def launch(setup: dict[str, Any]) -> None:
    channel.adopt()
    if setup["recorded"]:
        __import__("nbcheck_inputs").install()
    gc.disable()  # imports make little garbage, and looking for it is a tenth of their time
    environment = dict(os.environ)
    importer: Any = sys.modules["_frozen_importlib_external"]
    stat = importer._path_stat
    cached_stat = functools.lru_cache(None)(stat)  # held to the end: to free it, a fork would copy its pages
    if setup["document"] is None:
        # Nothing changes what a warm process imports, and under a tracer each look costs a stop.
        importer._path_stat = cached_stat
        __import__("nbcheck_forkserver")  # first, so that no subprocess inherits its socket
        os.chdir("/")  # a warm process serves every folder, so it must see the files of none
    try:
        script = __import__(setup["main"])
        if hasattr(script, "prepare"):
            script.prepare(setup["args"])
    except ModuleNotFoundError as error:
        _refuse(str(error), missing=error.name)
    except host.Unfit as error:
        _refuse(str(error))
    if setup["warnings"] is not None:
        host.raise_warnings(setup["warnings"])
    for i, config in enumerate(setup["hooks"]):
        host.hooks.append(__import__(f"nbcheck_hook{i}"))
        host.call(host.hooks[i], "prepare", config)

    if setup["document"] is None:
        try:
            host.call(script, "warm", setup["args"])
        except host.Unfit as error:
            _refuse(str(error))
    document = setup["document"] or _stay_warm(script, environment, setup["never"])
    importer._path_stat = stat
    gc.freeze()
    gc.enable()
    host.begin(document["hooks"])
    channel.send(ready=True)
    script.main()


def _stay_warm(script: Any, environment: dict[str, str], never: list[str]) -> Any:
    """Serve forks. Return, in a fork that is to run a document, what nbcheck says of it."""
    import nbcheck_forkserver as server
    import nbcheck_preload as preloading

    while True:
        # A fork gets its workspace's environment, which lacks what the script and the imports have set.
        changed = dict(os.environ.items() - environment.items())
        host.note_loaded()
        gc.freeze()  # or a fork's first collection would touch, and so copy, every page
        channel.send(ready=True)
        request = json.loads(server.serve())
        channel.adopt()
        environment = dict(os.environ)
        os.environ.update(changed)
        preloading.unshare()
        if "preload" not in request:
            if file := preloading.shadowed(request["passed_over"]):
                _refuse(f"{file} would have changed them")
            sys.path_importer_cache.pop(os.getcwd(), None)
            return request
        os.chdir("/")
        for done, target in enumerate(request["preload"]):
            with getattr(script, "importing", nullcontext)():
                if reason := preloading.preload(target, never):
                    _refuse(reason, done=done)


def _refuse(reason: str, **details: Any) -> NoReturn:
    channel.send(refused=reason, **details)
    os._exit(0)
