"""What documents commonly do, which must work in every sandbox."""

import asyncio
import getpass
import multiprocessing
import os
import pty
import socket
import subprocess
import tempfile
import threading
from multiprocessing import shared_memory


def main() -> None:
    for method in "fork", "forkserver", "spawn":
        with multiprocessing.get_context(method).Pool(1) as pool:
            assert pool.map(abs, [-1]) == [1]
    with multiprocessing.Manager() as manager:
        assert manager.dict(a=1)["a"] == 1
    first = shared_memory.SharedMemory(create=True, size=8)
    first.buf[0] = 7
    second = shared_memory.SharedMemory(first.name)
    assert second.buf[0] == 7
    first.unlink()

    assert subprocess.check_output("echo a | tr a b > /dev/stdout", shell=True, stdin=subprocess.DEVNULL) == b"b\n"
    sleeper = subprocess.Popen(["sleep", "600"], start_new_session=True)
    os.killpg(sleeper.pid, 15)
    assert sleeper.wait() == -15
    master, terminal = pty.openpty()
    os.write(terminal, b"x")
    assert os.read(master, 1) == b"x" and os.isatty(terminal)

    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile():
        for address in folder + "/socket", "\0" + folder:
            server, client = socket.socket(socket.AF_UNIX), socket.socket(socket.AF_UNIX)
            server.bind(address)
            server.listen()
            client.connect(address)
            server.accept()[0].send(b"y")
            assert client.recv(1) == b"y"
    thread = threading.Thread(target=asyncio.run, args=[asyncio.sleep(0)])
    thread.start()
    thread.join()
    assert getpass.getuser() and socket.gethostbyname("localhost") and os.urandom(1)
    print("done")


if __name__ == "__main__":
    main()
