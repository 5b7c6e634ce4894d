"""All that nbcheck takes from marimo's internals.

marimo has no public way to run a notebook with a result for each cell: `app.run()` stops at the first
error, and `marimo export` starts a server's session and cannot time one cell out. So this builds the
kernel that an export would, in this process.
"""

from __future__ import annotations

import ast
import functools
import getpass
import inspect
import json
import os
from contextlib import suppress
from typing import Any

import marimo
import nbcheck_host as host

OLDEST = "0.20"


def unfit(error: Exception) -> str:
    return f"marimo {marimo.__version__} is not built as expected ({type(error).__name__}: {error})"


try:
    from marimo._ast.app_config import _AppConfig
    from marimo._ast.cell import CellConfig
    from marimo._ast.compiler import get_filename
    from marimo._config.manager import get_default_config_manager
    from marimo._entrypoints import registry
    from marimo._messaging import types as messaging
    from marimo._messaging.streams import ThreadSafeStream
    from marimo._output import formatting
    from marimo._output.formatters.formatters import register_formatters
    from marimo._runtime import patches
    from marimo._runtime.commands import AppMetadata, ExecuteCellCommand
    from marimo._runtime.context.kernel_context import initialize_kernel_context
    from marimo._runtime.runner import cell_runner
    from marimo._runtime.runner.hooks import Priority, create_default_hooks
    from marimo._runtime.runtime import Kernel
    from marimo._session.model import SessionMode
except ImportError as error:
    if not (error.name or "").startswith("marimo"):
        raise
    raise host.Unfit(f"marimo {marimo.__version__} is not supported; {OLDEST} and later are") from error

# What the running cell raised, and what its output's formatter did. marimo keeps only their text.
_raised: BaseException | None = None
_unformattable: tuple[object, BaseException] | None = None


class _Browser:
    """Stands for the pipe to the browser. Before 0.23.10, mo.Thread knows no stream but marimo's own."""

    def __init__(self, observer: Any) -> None:
        self.observer = observer

    def send(self, data: bytes) -> None:
        if b'"channel"' not in data:
            return
        message = json.loads(data)
        if message.get("op") == "cell-op":
            for output in message["output"], message["console"]:
                if isinstance(output, dict):
                    self.observer.shown(message["cell_id"], output)


def prepare() -> None:
    """Do once, for every notebook, what marimo does lazily."""
    marimo.md("# *a*\n\n```python\nb\n```")
    # Each kernel reads every installed package's metadata twice, which is half of a small notebook's time.
    registry.entry_points = functools.cache(registry.entry_points)
    registry.entry_points()
    # The editor's side panels: they describe each variable, and query each database.
    cell_runner._should_broadcast_data = lambda: False
    _keep_exceptions()


def start(request: dict[str, Any], observer: Any) -> Any:
    path = os.path.join(os.getcwd(), request["file"])
    # As in an export. A cache would pass a cell without running it.
    runtime = {"on_cell_change": "autorun", "auto_reload": "off", "cache_cells": False}
    manager = get_default_config_manager(current_path=path).with_overrides({"runtime": runtime})
    config = manager.get_config(hide_secrets=False)
    docstring, options = _read_header(request["header"])

    hooks = create_default_hooks()
    hooks.add_preparation(observer.plan, Priority.EARLY)
    hooks.add_pre_execution(observer.before, Priority.EARLY)
    hooks.add_post_execution(observer.after, Priority.FINAL)

    # With no streams of marimo's, what a cell prints goes to the process's own.
    stream = ThreadSafeStream(pipe=_Browser(observer), input_queue=None, redirect_console=False)
    streams = {"stream": stream, "stdout": None, "stderr": None, "stdin": None}
    offered = {
        **streams,
        "streams": hasattr(messaging, "KernelStreams") and messaging.KernelStreams(**streams),
        "file": path,
        "filename": path,
        "doc": docstring,
        "docstring": docstring,
        "input_override": None,
        "print_override": None,
        "query_params": {},
        "cli_args": {},
        "argv": [],
        "app_config": _AppConfig.from_untrusted_dict({**request["options"], **options}, silent=True),
        "cell_configs": {cell["id"]: CellConfig(disabled=cell["disabled"]) for cell in request["cells"]},
        "user_config": config,
        "enqueue_control_request": lambda command: None,  # an export ends before it would serve one
        "hooks": hooks,
        "mode": SessionMode.EDIT,
        "virtual_file_storage": None,
        "virtual_files_supported": False,
    }
    offered["app_metadata"] = _call(AppMetadata, offered)
    offered["module"] = _call(patches.patch_main_module, offered)
    ask = getpass.getpass
    kernel = offered["kernel"] = _call(Kernel, offered)
    getpass.getpass = ask  # marimo's would ask the browser
    _call(initialize_kernel_context, offered)
    register_formatters(theme=config["display"]["theme"])
    kernel.load_dotenv()
    return kernel


async def run(kernel: Any, cells: list[dict[str, Any]]) -> None:
    await kernel.run([ExecuteCellCommand(cell_id=cell["id"], code=cell["code"]) for cell in cells])


def file_of(cell_id: str) -> str:
    name: str = get_filename(cell_id)
    return name


def is_stop(error: BaseException | None) -> bool:
    return isinstance(error, marimo.MarimoStopError)


def error_of(result: Any) -> BaseException | None:
    """Return what went wrong in the cell that has just run, or in showing its value."""
    global _raised, _unformattable
    raised, unformattable, _raised, _unformattable = _raised, _unformattable, None, None
    if result.exception is None:
        return unformattable[1] if unformattable and unformattable[0] is result.output else None
    if raised is not None:
        return raised
    if isinstance(result.exception, BaseException):
        return result.exception
    return RuntimeError(result.exception.describe())


def bundle(mimetype: str, data: Any) -> dict[str, Any]:
    """Return an output as Jupyter's data by MIME type."""
    if mimetype == "application/vnd.marimo+mimebundle":
        parts = json.loads(data) if isinstance(data, str) else data
        return {kind: _plain(kind, value) for kind, value in parts.items() if "/" in kind}
    # What marimo calls Markdown has been rendered.
    return {"text/html" if mimetype == "text/markdown" else mimetype: _plain(mimetype, data)}


def _plain(mimetype: str, data: Any) -> Any:
    if isinstance(data, str) and mimetype.endswith("json"):
        with suppress(ValueError):
            return json.loads(data, parse_constant=str)
    if isinstance(data, str) and mimetype != "image/svg+xml":
        return data.removeprefix(f"data:{mimetype};base64,")
    return data


def _call(function: Any, offered: dict[str, Any]) -> Any:
    """Pass those arguments that this version of marimo takes."""
    return function(
        **{name: offered[name] for name in inspect.signature(function).parameters if name in offered}
    )


def _read_header(code: str) -> tuple[str | None, dict[str, Any]]:
    """Return the docstring and the arguments of `marimo.App(...)`. Like marimo, run none of it."""
    try:
        tree = ast.parse(code)
    except SyntaxError:
        return None, {}
    options = {}
    for node in ast.walk(tree):
        if isinstance(node, ast.Call) and getattr(node.func, "attr", "") == "App":
            options = {
                k.arg: k.value.value for k in node.keywords if k.arg and isinstance(k.value, ast.Constant)
            }
    return ast.get_docstring(tree), options


def _keep_exceptions() -> None:
    classify, try_format = cell_runner.Runner._run_result_from_exception, formatting.try_format

    def classified(*args: Any, **kwargs: Any) -> Any:
        global _raised
        result, _raised = classify(*args, **kwargs)
        return result, _raised

    def formatted(obj: object, *args: Any, **kwargs: Any) -> Any:
        global _unformattable
        output = try_format(obj, *args, **kwargs)
        _unformattable = None
        if output.exception is not None:
            _unformattable = obj, output.exception
        elif output.traceback is not None:
            try:
                repr(obj)
            except Exception as error:
                _unformattable = obj, error
        return output

    cell_runner.Runner._run_result_from_exception = classified
    formatting.try_format = formatted
