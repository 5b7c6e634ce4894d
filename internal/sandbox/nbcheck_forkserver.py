"""Forks a warm Python process into the sandbox's workspaces.

nbcheck's supervisor prepares all that confines a fork, and sends it as descriptors and a list of
system calls. Nothing here decides anything.
"""

from __future__ import annotations

import array
import binascii
import ctypes
import fcntl
import json
import os
import select
import signal
import socket
import sys
from typing import Any

_CONTROL = "NBCHECK_FORK_SERVER"  # holds the number of the socket on which orders arrive
_MOST_DESCRIPTORS = 64

_syscall = ctypes.CDLL(None, use_errno=True).syscall
_control = int(os.environ.pop(_CONTROL, "-1"))
if _control >= 0:
    os.set_inheritable(_control, False)


def serve() -> bytes:
    """Fork for each order. Returns its request, and only in the fork, once that is confined."""
    control = socket.socket(fileno=_control)
    woken, wake = os.pipe()
    os.set_blocking(wake, False)
    handler = signal.signal(signal.SIGCHLD, lambda *_: None)
    wakeup = signal.set_wakeup_fd(wake, warn_on_full_buffer=False)
    calls: dict[int, socket.socket] = {}  # where to report each fork's end, by its process id
    while True:
        if woken in select.select([control, woken], [], [])[0]:
            os.read(woken, 4096)
            _report_ends(calls)
            continue
        call, order, descriptors = _receive(control)
        sys.stdout.flush()
        sys.stderr.flush()
        try:
            _perform(order["Before"], descriptors)
            pid = os.fork()
        except OSError as error:
            pid = -1
            _reply(call, Error=str(error))
        if pid == 0:
            signal.set_wakeup_fd(wakeup)
            signal.signal(signal.SIGCHLD, handler)
            os.close(woken)
            os.close(wake)
            for other in (control, *calls.values()):
                other.close()
            return _become(call, order, descriptors)
        _perform(order["After"], descriptors)
        for descriptor in descriptors:
            os.close(descriptor)
        if pid > 0:
            calls[pid] = call
            _reply(call, Pid=pid)


def _receive(control: socket.socket) -> tuple[socket.socket, dict[str, Any], list[int]]:
    descriptors = array.array("i")
    space = socket.CMSG_SPACE(_MOST_DESCRIPTORS * descriptors.itemsize)
    data, ancillary, _, _ = control.recvmsg(1, space)
    if not data:
        os._exit(0)
    descriptors.frombytes(ancillary[0][2])
    call = socket.socket(fileno=descriptors[0])
    with call.makefile("rb") as lines:
        return call, json.loads(lines.readline()), list(descriptors[1:])


def _reply(call: socket.socket, **fields: Any) -> None:
    try:
        call.sendall(json.dumps(fields).encode() + b"\n", socket.MSG_NOSIGNAL)
    except OSError:
        pass  # nobody waits for this fork any more


def _report_ends(calls: dict[int, socket.socket]) -> None:
    for pid in list(calls):
        ended, status = os.waitpid(pid, os.WNOHANG)
        if ended:
            with calls.pop(pid) as call:
                _reply(call, Status=status)


def _perform(steps: list[dict[str, Any]] | None, descriptors: list[int]) -> None:
    """Make system calls. An argument is a number, a descriptor by its index, or bytes to point at."""
    for step in steps or ():
        buffers: list[Any] = []  # kept alive for the call
        values = []
        for argument in step["Args"]:
            value = argument.get("Number", 0)
            if "File" in argument:
                value = descriptors[argument["File"]]
            for encoded in reversed(argument.get("Data", [])):  # each ends in a pointer to the next
                buffers.append(ctypes.create_string_buffer(binascii.a2b_base64(encoded) + _word(value)))
                value = ctypes.addressof(buffers[-1])
            values.append(ctypes.c_long(value))
        if _syscall(ctypes.c_long(step["Call"]), *values) < 0:
            raise OSError(ctypes.get_errno(), f"{step['Name']}: {os.strerror(ctypes.get_errno())}")


def _word(value: int) -> bytes:
    return value.to_bytes(8, sys.byteorder)


def _become(call: socket.socket, order: dict[str, Any], descriptors: list[int]) -> bytes:
    """Turn a new fork into the process that was ordered."""
    global _control
    try:
        os.setsid()
        _perform(order["Enter"], descriptors)
        os.chdir(order["Dir"])
    except BaseException as error:
        _reply(call, Error=str(error))
        os._exit(126)
    _reply(call, Ready=True)
    call.close()

    count = order["Files"]
    spare = [fcntl.fcntl(descriptor, fcntl.F_DUPFD, count) for descriptor in descriptors[:count]]
    for target, descriptor in enumerate(spare):
        os.dup2(descriptor, target)
    for descriptor in (*descriptors, *spare, *range(count, order["WarmFiles"])):
        if descriptor >= count:
            os.closerange(descriptor, descriptor + 1)  # which, unlike close, may be repeated

    os.environ.clear()
    os.environ.update(entry.split("=", 1) for entry in order["Env"])
    _control = int(os.environ.pop(_CONTROL, "-1"))
    if "tempfile" in sys.modules:
        sys.modules["tempfile"].tempdir = None  # type: ignore[attr-defined]
    return binascii.a2b_base64(order["Request"] or "")
