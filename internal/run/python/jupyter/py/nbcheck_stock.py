"""Starts ipykernel as `python -m ipykernel_launcher` does, with its sockets, and watches it."""

from __future__ import annotations

import asyncio
import os
import sys
from typing import Any

import nbcheck_channel as channel
import nbcheck_host as host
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


def begin(kernel_app: Any, loop: asyncio.AbstractEventLoop) -> None:
    """Do what must wait until the process is the document's."""
    kernel_app.session.check_pid = False  # a fork may display, as both transports allow
    streams: list[Any] = [sys.stdout, sys.stderr]
    for stream in streams:
        stream.capture()
    watch.watch_loop(loop)


def main() -> None:
    loop = asyncio.get_event_loop()
    begin(app, loop)
    loop.add_reader(channel.REQUESTS, host.next_request)  # the only request is to finish
    app.start()
    host.next_request()  # exit() has stopped the loop
