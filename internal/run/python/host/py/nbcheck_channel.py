"""JSON messages to and from nbcheck. channel.go describes the framing."""

from __future__ import annotations

import itertools
import json
import os
import select
import struct
from typing import Any

REQUESTS, MESSAGES = 3, 4

_HEADER = struct.Struct("<IIH")
_MORE = 0x8000
_CHUNK = select.PIPE_BUF - _HEADER.size
_serials = itertools.count()


def adopt() -> None:
    """Keep the channel from programs that the document starts."""
    os.set_inheritable(REQUESTS, False)
    os.set_inheritable(MESSAGES, False)


def send(**message: Any) -> None:
    send_encoded(json.dumps(message).encode())


def send_encoded(message: bytes) -> None:
    """Send a message that is JSON already. Any thread or forked process may call this."""
    sender, serial = os.getpid(), next(_serials) & 0xFFFFFFFF
    for start in range(0, len(message), _CHUNK):
        chunk = message[start : start + _CHUNK]
        more = _MORE if start + _CHUNK < len(message) else 0
        os.write(MESSAGES, _HEADER.pack(sender, serial, len(chunk) | more) + chunk)


def receive() -> dict[str, Any]:
    """Wait for a request. Nothing is read ahead, so REQUESTS can be polled."""
    request: dict[str, Any] = json.loads(_read(int.from_bytes(_read(4), "little")))
    return request


def _read(size: int) -> bytearray:
    data = bytearray()
    while len(data) < size:
        part = os.read(REQUESTS, size - len(data))
        if not part:
            os._exit(0)  # nbcheck is gone
        data += part
    return data
