"""Things that ordinary code does. Each must work in every sandbox, in a workspace of its own."""

import asyncio
import ctypes
import errno
import fcntl
import os
import select
import shutil
import signal
import socket
import sqlite3
import struct
import subprocess
import sys
import tempfile
import threading
from pathlib import Path


def shell(line: str) -> str:
    return subprocess.run(line, shell=True, check=True, stdout=subprocess.PIPE, text=True).stdout.strip()


def fails(code: int, call, *args) -> bool:
    try:
        call(*args)
    except OSError as error:
        return error.errno == code
    return False


def probe_one_path() -> None:
    project = Path(os.environ["PROJECT"])
    assert Path.cwd() == project and Path("data/a.txt").resolve() == project / "data/a.txt"
    Path("data/a.txt").write_text("new")
    assert (project / "data/a.txt").read_text() == "new"
    (project / "made/deep").mkdir(parents=True)
    os.chdir("made/deep")
    assert os.getcwd() == shell("pwd -P") == os.readlink("/proc/self/cwd") == str(project / "made/deep")
    assert Path("../../data/a.txt").read_text() == "new"
    assert os.listdir(project.parent) == [project.name] and "usr" in os.listdir("/")


def probe_temporary_folders() -> None:
    for folder in "/tmp", "/var/tmp", "/dev/shm":
        assert not os.path.exists(folder + "/probe")
        assert shell(f"mkdir {folder}/probe && cd {folder}/probe && echo a >b && pwd -P") == folder + "/probe"
        assert ctypes.CDLL(None).access(f"{folder}/probe/b".encode(), os.R_OK) == 0
    assert tempfile.gettempdir() == "/tmp"
    with tempfile.TemporaryFile(dir=".") as file:
        os.fchmod(file.fileno(), 0o600)
    os.chmod("/tmp/probe", 0o2775)
    assert os.stat("/tmp/probe").st_mode & 0o7777 == 0o2775


def probe_extended_attributes() -> None:
    with open("tagged", "w") as file:
        os.setxattr(file.fileno(), "user.a", b"one")
    shell("cp -a tagged tagged-copy")
    os.removexattr("tagged", "user.a")
    assert os.getxattr("tagged-copy", "user.a") == b"one" and "user.a" not in os.listxattr("tagged")


def probe_readers_see_writes() -> None:
    with open("data/a.txt", "rb", buffering=0) as reader:
        assert reader.read(1) == b"o"
        Path("data/a.txt").write_text("other")
        assert reader.read() == b"ther"
    with open("data/sub/b.txt") as reader:
        threading.Thread(target=threading.Event().wait, daemon=True).start()
        shell("echo more >>data/sub/b.txt")
        assert reader.read() == "twomore\n"


def probe_lock_outlasts_a_write() -> None:
    with open("data/a.txt") as reader:
        fcntl.flock(reader, fcntl.LOCK_SH)
        with open("data/a.txt", "a") as writer:
            assert fails(errno.EAGAIN, fcntl.flock, writer, fcntl.LOCK_EX | fcntl.LOCK_NB)
            fcntl.flock(writer, fcntl.LOCK_SH | fcntl.LOCK_NB)


def probe_watchers() -> None:
    modified, created, libc = 0x2, 0x100, ctypes.CDLL(None)
    for watched, event, changed in ("data", created, "data/new"), ("data/a.txt", modified, "data/a.txt"):
        watcher = libc.inotify_init1(os.O_NONBLOCK)
        assert libc.inotify_add_watch(watcher, watched.encode(), event) > 0
        Path("data/sub/other").touch()
        assert fails(errno.EAGAIN, os.read, watcher, 4096)
        Path(changed).write_text("new")
        assert struct.unpack_from("iI", os.read(watcher, 4096))[1] == event


def probe_database() -> None:
    reader = sqlite3.connect("file:empty.db?mode=ro", uri=True)
    assert reader.execute("select count(*) from sqlite_master").fetchone() == (0,)
    sqlite3.connect("empty.db").executescript("create table t(a)")
    assert reader.execute("select count(*) from sqlite_master").fetchone() == (1,)


def probe_signals_interrupt_nothing() -> None:
    signal.signal(signal.SIGALRM, lambda *_: None)
    signal.setitimer(signal.ITIMER_REAL, 0.0002, 0.0002)
    Path("/tmp/a").touch()
    for _ in range(500):
        assert os.path.lexists("data/a.txt") and os.path.lexists("/tmp/a")
        os.rename("/tmp/a", "/tmp/a")
    signal.setitimer(signal.ITIMER_REAL, 0)


def probe_every_processor() -> None:
    ours = os.sched_getaffinity(0)
    assert len(ours) == int(os.environ["PROCESSORS"])

    def listed() -> list[str]:
        return [line for line in Path("/proc/self/status").read_text().splitlines() if line.startswith("Cpus_allowed")]

    for ask, want in (lambda: os.sched_getaffinity(0), ours), (lambda: int(shell("env -i nproc")), len(ours)), (listed, listed()):
        for _ in range(50):  # for which a tracer pins the thread
            os.stat("/usr")
        assert ask() == want


def probe_job_control() -> None:
    child = subprocess.Popen(["sleep", "600"])
    child.send_signal(signal.SIGSTOP)
    assert os.WIFSTOPPED(os.waitpid(child.pid, os.WUNTRACED)[1])
    child.send_signal(signal.SIGCONT)
    child.terminate()
    assert child.wait() == -signal.SIGTERM


def probe_new_module() -> None:
    assert fails(errno.ENOENT, open, "fresh.py")
    before = os.stat(".")
    Path("fresh.py").write_text("x = 1")
    after = os.stat(".")
    assert os.path.samestat(before, after) and "fresh.py" in os.listdir()
    os.utime("data", (1, 1))
    os.remove("data/a.txt")
    assert os.stat("data").st_mtime > 1  # by which Python knows to list a folder again


def probe_scripts() -> None:
    os.symlink("/bin/sh", "/tmp/shell")
    for name, line in ("plain", "/bin/sh -e"), ("own", "/tmp/shell"):
        Path(name).write_text(f'#!{line}\necho "$0" "$@"\n')
        os.chmod(name, 0o755)
        assert shell(f"./{name} a 'b c'") == f"./{name} a b c"
    assert shell("./plain $(seq 2000)").endswith(" 1999 2000")
    shutil.copy("/bin/sh", "copy")
    assert shell("./copy -c 'readlink /proc/$$/exe'") == os.path.abspath("copy")
    assert fails(errno.EACCES, os.execv, "data/a.txt", ["a"])


def probe_read_only_outside() -> None:
    assert not os.access(sys.prefix, os.W_OK) and os.access("data", os.W_OK) and os.access("data/a.txt", os.W_OK)
    assert fails(errno.EROFS, os.mkdir, sys.prefix + "/new") and fails(errno.EEXIST, os.mkdir, sys.prefix + "/lib")
    assert not os.path.exists(os.environ["OUTSIDE"]) and not os.path.lexists(".env")


def probe_servers() -> None:
    taken = int(os.environ["PORT"])  # by a server outside
    for host, port in ("127.0.0.1", 8000), ("0.0.0.0", 0), ("127.0.0.1", taken):
        server = socket.create_server((host, port))
        assert server.getsockname()[0] == host and port in (0, server.getsockname()[1])
        port = server.getsockname()[1]
        client = socket.create_connection(("localhost", port))
        accepted, peer = server.accept()
        assert client.getpeername() == accepted.getsockname() == ("127.0.0.1", port) and peer == client.getsockname()
        assert fails(errno.EADDRINUSE, socket.create_server, (host, port))
        server.close()
        assert fails(errno.ECONNREFUSED, socket.create_connection, ("127.0.0.1", port))
    unbound = socket.socket()
    unbound.listen()
    socket.create_connection(("127.0.0.1", unbound.getsockname()[1]))


def probe_both_families() -> None:
    assert len(socket.getaddrinfo(None, 80, type=socket.SOCK_STREAM)) == 2  # which it sorts by connecting
    dual = socket.create_server(("::", 0), family=socket.AF_INET6, dualstack_ipv6=True)
    for host in "127.0.0.1", "::1":
        socket.create_connection((host, dual.getsockname()[1]))

    async def serve() -> None:
        await asyncio.start_server(lambda _, writer: writer.write(b"hi"), ["127.0.0.1", "::1"], 8000)
        for host in "127.0.0.1", "::1":
            reader, writer = await asyncio.open_connection(host, 8000)
            assert await reader.read(2) == b"hi" and writer.get_extra_info("peername")[:2] == (host, 8000)

    asyncio.run(serve())


def probe_socket_keeps_its_state() -> None:
    server, client, poll = socket.create_server(("127.0.0.1", 0)), socket.socket(), select.epoll()
    client.setsockopt(socket.SOL_SOCKET, socket.SO_RCVTIMEO, struct.pack("ll", 7, 0))
    poll.register(client, select.EPOLLIN)
    client.connect(server.getsockname())
    server.accept()[0].sendmsg([b"a", b"b"])
    assert poll.poll(60) and client.getsockopt(socket.SOL_SOCKET, socket.SO_RCVTIMEO, 16)[0] == 7


def probe_datagrams() -> None:
    for family, address in (socket.AF_INET, ("127.0.0.1", 9999)), (socket.AF_UNIX, "/tmp/datagrams"):
        server, client = socket.socket(family, socket.SOCK_DGRAM), socket.socket(family, socket.SOCK_DGRAM)
        server.bind(address)
        if family == socket.AF_UNIX:
            client.bind("client")
        client.sendto(b"ping", address)
        server.sendmsg([b"pong"], [], 0, server.recvfrom(4)[1])
        assert client.recvfrom(4) == (b"pong", address)
        server.sendto(b"more", client.getsockname() if family == socket.AF_UNIX else ("127.0.0.1", client.getsockname()[1]))
        assert client.recvmsg(4)[3] == address


def probe_locks_and_terminals() -> None:
    with open("data/a.txt", "a") as first, open("data/a.txt") as second:
        fcntl.flock(first, fcntl.LOCK_EX)
        assert fails(errno.EAGAIN, fcntl.flock, second, fcntl.LOCK_EX | fcntl.LOCK_NB)
    _, terminal = os.openpty()
    assert os.isatty(os.open(os.ttyname(terminal), os.O_RDWR | os.O_NOCTTY))


def probe_tools_that_walk() -> None:
    assert shell("cp -a data copy && tar czf /tmp/t.tgz data && mv data moved && find moved -type f | sort | xargs cat") == "onetwo"
    assert shell("diff -r copy moved && rm -r moved deep && ls") == "copy\nempty.db\nprobes.py"
