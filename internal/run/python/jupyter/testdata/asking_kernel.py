"""A kernel with two common faults: it writes an ipc address as a tcp one, and ignores allow_stdin."""

import json
import sys

import zmq
from jupyter_client.session import Session

with open(sys.argv[1]) as file:
    connection = json.load(file)
session = Session(key=connection["key"].encode())


def bind(name, kind):
    socket = zmq.Context.instance().socket(kind)
    socket.bind(f"{connection['transport']}://{connection['ip']}:{connection[name + '_port']}")
    return socket


stdin, shell, control = (bind(name, zmq.ROUTER) for name in ("stdin", "shell", "control"))
stdin.setsockopt(zmq.ROUTER_MANDATORY, 1)
iopub = bind("iopub", zmq.PUB)
while True:
    identity, request = session.recv(shell, mode=0)
    if request["msg_type"] != "execute_request":
        session.send(shell, "kernel_info_reply", {"status": "ok"}, request, identity)
        session.send(iopub, "status", {"execution_state": "idle"}, request)
        continue
    while not control.poll(20):
        try:
            session.send(stdin, "input_request", {"prompt": "", "password": False}, request, identity)
        except zmq.ZMQError:
            pass  # the client has yet to connect
    break
