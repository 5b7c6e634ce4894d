"""ipykernel's application, kernel and shell, speaking over nbcheck's pipe in place of sockets.

With no socket, thread or event loop of its own, the kernel can be built once and then forked.
Whatever is not as expected here makes prepare() fail, and nbcheck starts a stock kernel instead.
"""

from __future__ import annotations

import asyncio
import base64
import importlib.util
import inspect
import json
import os
import queue
import sys
import tempfile
import threading
import time
from collections.abc import AsyncIterator, Callable
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import ipykernel
import nbcheck_channel as channel
import nbcheck_host as host
import nbcheck_stock as stock
import nbcheck_streams as streams
import nbcheck_watch as watch
from ipykernel.iostream import IOPubThread
from tornado.ioloop import IOLoop

# The steps of IPKernelApp.initialize that need a socket or a connection file.
_SKIPPED_STEPS = (
    "init_connection_file",
    "init_poller",
    "init_sockets",
    "init_heartbeat",
    "write_connection_file",
    "log_connection_info",
)
# What importing debugpy leaves loaded. Notebooks that say only `import http` rely on it unawares.
_SUBMODULES = ("http.client", "http.server", "xml.parsers.expat")

app: Any = None


class Publisher(IOPubThread):  # type: ignore[misc, unused-ignore]
    """Stands for the IOPub thread and its socket. Messages are sent by whoever makes them."""

    def __init__(self) -> None:
        self.__dict__.update(thread=None, io_loop=self, socket=self)
        self.timers: queue.SimpleQueue[tuple[float, Callable[[], None]]] = queue.SimpleQueue()

    def schedule(self, f: Callable[[], None]) -> None:
        f()

    def call_later(self, delay: float, callback: Callable[[], None]) -> None:
        self.timers.put((time.monotonic() + delay, callback))

    def run_timers(self) -> None:
        while True:
            due, callback = self.timers.get()
            time.sleep(max(due - time.monotonic(), 0))
            with streams.lock:
                callback()

    def send_multipart(self, frames: list[Any], **_: Any) -> None:
        header, parent, _metadata, content, *buffers = frames[frames.index(b"<IDS|MSG>") + 2 :]
        encoded = b",".join(b'"%s"' % base64.b64encode(buffer) for buffer in buffers)
        message = b'{"header":%s,"parent_header":%s,"buffers":[%s],"content":%s}'
        channel.send_encoded(message % (header, parent, encoded, content))


def prepare(args: list[str]) -> None:
    global app
    if (major := vars(ipykernel)["version_info"][0]) not in (6, 7):
        raise host.Unfit(f"ipykernel {major} is neither version 6 nor 7")
    app = stock.create(["-f", "kernel.json"])
    for step in _SKIPPED_STEPS:
        getattr(app, step)
        setattr(app, step, lambda: None)
    app.iopub_thread = app.iopub_socket = Publisher()
    app.init_kernel = _init_kernel
    app.initialize()
    if not hasattr(sys.stdout, "_is_master_process") or threading.active_count() > 1:
        raise host.Unfit("this ipykernel's streams or threads are not as expected")
    watch.Watch(app.kernel)
    for module in _SUBMODULES:
        __import__(module)
    _rehearse(app.shell)


def _rehearse(shell: Any) -> None:
    """Do once the imports and pattern compiling that each fork's first cell would repeat."""
    __import__("tornado.platform.asyncio")
    getattr(shell, "logger", None)
    shell.input_transformer_manager.transform_cell("x = f(1)\n")


def _init_kernel() -> None:
    startup = Path(app.profile_dir.startup_dir)
    if app.loaded_config_files or any(startup.glob("*py")) or os.environ.get("PYTHONSTARTUP"):
        raise host.Unfit("IPython has config or start-up files, which must run for each notebook")
    app.session.key = b""  # nothing else can write to the pipe, so messages need no signature
    modules: dict[str, Any] = sys.modules
    modules["debugpy"] = None  # no debugger can attach, and it is a quarter of the time to start
    app.kernel = app.kernel_class.instance(
        parent=app,
        session=app.session,
        iopub_thread=app.iopub_thread,
        iopub_socket=app.iopub_socket,
        log=app.log,
        profile_dir=app.profile_dir,
        user_ns=app.user_ns,
    )
    del modules["debugpy"]
    if importlib.util.find_spec("debugpy"):
        sys.breakpointhook = lambda *_, **__: None  # like debugpy's, while no debugger is attached
    app.kernel.shell_channel_thread = SimpleNamespace(parent_thread=threading.main_thread())
    app.kernel._execute_sleep = 0  # the pipe keeps messages in order
    app.kernel._publish_execute_input = lambda *_: None  # nbcheck knows what it sent
    app.displayhook.get_execution_count = lambda: app.kernel.execution_count


def importing() -> Any:
    """pandas and others look for the builtin get_ipython, which exists only while a cell runs."""
    return app.shell.builtin_trap


def main() -> None:
    _move_in(app.shell)
    _write_connection_file()
    app.session.pid = os.getpid()
    threading.Thread(target=app.iopub_thread.run_timers, name="IOPub", daemon=True).start()
    app.init_signal()
    loop = asyncio.new_event_loop()
    asyncio.set_event_loop(loop)
    stock.begin(app, loop)
    app.io_loop = app.kernel.io_loop = IOLoop.current()
    serving = loop.create_task(_serve(app.kernel))
    while not serving.done():
        loop.run_forever()  # exit() stops it
    serving.result()


def _move_in(shell: Any) -> None:
    """Replace what the shell noted of the warm process's folders with this workspace's."""
    old_home, home = shell.home_dir, os.path.realpath(os.path.expanduser("~"))
    shell.home_dir, shell.starting_dir = home, os.getcwd()
    shell.history_manager.dir_hist[:] = [Path.cwd()]
    profile = shell.profile_dir.location.replace(old_home, home, 1)
    os.makedirs(os.path.join(profile, "db"), exist_ok=True)  # for %store, %bookmark and %cd
    if profile != shell.profile_dir.location:  # which can be set only once
        shell.ipython_dir = os.path.dirname(profile)
        shell.profile_dir = type(shell.profile_dir)(location=profile)
        if getattr(shell, "_db", True) is not None:
            shell.db = type(shell.db)(os.path.join(profile, "db"))


def _write_connection_file() -> None:
    """Libraries ask for this file to learn whether they are in a kernel. It names no socket."""
    descriptor, path = tempfile.mkstemp(".json")
    os.write(descriptor, json.dumps({"transport": "ipc", "ip": "", "key": ""}).encode())
    os.close(descriptor)
    app.connection_file = sys.argv[2] = path


async def _requests() -> AsyncIterator[dict[str, Any]]:
    """Yield nbcheck's requests. The event loop runs while none is waiting, as in Jupyter."""
    loop = asyncio.get_running_loop()

    def wake(waiting: asyncio.Event) -> None:
        # At once: nest_asyncio breaks a loop that has a second callback due when it is applied.
        loop.remove_reader(channel.REQUESTS)
        waiting.set()

    while True:
        waiting = asyncio.Event()
        loop.add_reader(channel.REQUESTS, wake, waiting)
        await waiting.wait()
        yield host.next_request()


async def _serve(kernel: Any) -> None:
    try:
        async for request in _requests():
            message = app.session.msg(request["header"]["msg_type"], request["content"])
            message["msg_id"] = message["header"]["msg_id"] = request["header"]["msg_id"]
            message.update(metadata=request["metadata"], buffers=[])
            kernel.set_parent([b""], message)
            kernel.pre_handler_hook()
            try:
                # With no stream, the reply is not sent: the watch has said more.
                handled = kernel.shell_handlers[message["msg_type"]](None, [b""], message)
                if inspect.isawaitable(handled):
                    await handled
            except (Exception, KeyboardInterrupt) as error:  # from the kernel, which outlives it
                if message["msg_type"] == "execute_request":
                    host.reply(error)
            finally:
                kernel.post_handler_hook()
    finally:
        asyncio.get_running_loop().stop()
