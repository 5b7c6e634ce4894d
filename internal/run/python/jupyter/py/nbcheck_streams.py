"""ipykernel's output streams, without their races.

ipykernel forwards what C code and subprocesses write from a thread, so that it can arrive out of
order, or after its cell has ended. Here it is also fetched before each write and flush.
"""

from __future__ import annotations

import codecs
import os
import re
import select
import threading
from contextlib import suppress
from typing import Any

from ipykernel import iostream

# A flood is sent in pieces of about this many characters, so that no message is huge.
_PIECE = 1 << 18
# So much of what waits to be sent is echoed to nbcheck, which shows it if the kernel dies first.
_ECHO = 2000
_SENT = b"\0"
# The surrogates that stand for no byte, and that no message can hold.
_UNSENDABLE = re.compile("[\ud800-\udc7f\udd00-\udfff]")

lock = threading.RLock()
os.register_at_fork(before=lock.acquire, after_in_parent=lock.release, after_in_child=lock.release)


class OutStream(iostream.OutStream):  # type: ignore[misc, unused-ignore]
    __module__ = iostream.__name__  # its repr shows in outputs

    def __init__(self, session: Any, pub_thread: Any, name: str, **options: Any) -> None:
        base: Any = super()
        base.__init__(session, pub_thread, name, **{**options, "watchfd": False})
        self._write, self._send, self._send_now = base.write, base.flush, base._flush
        self._descriptor = 1 if name == "stdout" else 2
        self._owner = self._unsent = 0
        self._terminal = self._descriptor

    def capture(self) -> None:
        """Take over the stream's descriptor. Until then, and in forks, text goes straight to it."""
        self._terminal = os.dup(self._descriptor)
        self._pipe, writer = os.pipe()
        os.dup2(writer, self._descriptor)
        os.close(writer)
        self._waiting = select.poll()
        self._waiting.register(self._pipe, select.POLLIN)
        self._decode = codecs.getincrementaldecoder("utf-8")("replace").decode
        self._owner = self._master_pid = os.getpid()
        _Forwarder(self).start()

    def fileno(self) -> int:
        return self._terminal

    def write(self, string: str) -> Any:
        if not isinstance(string, str) or self.closed:
            return self._write(string)  # raises
        if self._owner != os.getpid():
            data = memoryview(string.encode(errors="replace"))
            while data:
                data = data[os.write(self._descriptor, data) :]
            return len(string)
        with lock:
            self.fetch()
            self._append(string)
        return len(string)

    def flush(self) -> None:
        if self._owner == os.getpid():
            with lock:
                self.fetch()
                self._send()

    def _flush(self) -> None:
        if self._unsent:
            self._unsent = 0
            self._echo(_SENT)
        self._send_now()

    def fetch(self) -> bool:
        """Take in what is waiting on the descriptor. Return False once it is closed."""
        if not self._waiting.poll(0):
            return True
        data = os.read(self._pipe, 1 << 20)
        self._append(self._decode(data))
        return bool(data)

    def _append(self, string: str) -> None:
        if not string.isascii():
            string = _UNSENDABLE.sub("\ufffd", string)
        if self._unsent < _ECHO:
            self._echo(string[:_ECHO].encode(errors="replace"))
        for start in range(0, len(string), _PIECE):
            self._unsent += self._write(string[start : start + _PIECE])
            if self._unsent >= _PIECE:
                self._send()

    def _echo(self, data: bytes) -> None:
        with suppress(OSError):  # a cell can close fileno()
            os.write(self._terminal, data)


class _Forwarder(threading.Thread):
    """Keeps the descriptor's pipe from filling while no Python code prints."""

    def __init__(self, stream: OutStream) -> None:
        super().__init__(name=f"watch {stream.name}", daemon=True)
        self.stream = stream

    def run(self) -> None:
        waiting = select.poll()
        waiting.register(self.stream._pipe, select.POLLIN)
        while waiting.poll():
            with lock:
                if self.stream.closed or not self.stream.fetch():
                    return
