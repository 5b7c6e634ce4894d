"""Starts ipykernel as `python -m ipykernel_launcher` does, with its sockets, and watches it."""

from __future__ import annotations

import asyncio
import os
import sys
from typing import Any

import nbcheck_watch as watch
import zmq
from ipykernel import kernelapp

app: Any = None


def create(args: list[str]) -> Any:
    """Return the application, not yet initialised, with the command line that nbclient gives it."""
    launcher = os.path.join(os.path.dirname(os.path.dirname(kernelapp.__file__)), "ipykernel_launcher.py")
    sys.argv = [launcher, *args, "--HistoryManager.hist_file=:memory:"]
    # A parent keeps the kernel from printing how to connect. The sandbox, not a poller, ends it.
    return kernelapp.IPKernelApp.instance(outstream_class="nbcheck_streams.OutStream", parent_handle=1)


def prepare(args: list[str]) -> None:
    global app
    app = create(args)
    init_iopub = app.init_iopub

    def init_lossless_iopub(context: Any) -> None:
        context.setsockopt(zmq.SNDHWM, 0)  # by default, a flood's excess is dropped
        init_iopub(context)

    app.init_iopub = init_lossless_iopub
    app.initialize()
    watch.Watch(app.kernel)


def capture_descriptors() -> None:
    streams: list[Any] = [sys.stdout, sys.stderr]
    for stream in streams:
        stream.capture()


def main() -> None:
    async def wait_for_finish() -> None:
        async for _ in watch.requests():
            pass

    capture_descriptors()
    finishing = asyncio.get_event_loop().create_task(wait_for_finish())
    app.start()
    finishing.get_loop().run_until_complete(finishing)  # exit() has stopped the loop
