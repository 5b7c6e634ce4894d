"""Makes up for what a kernel's overlay file system cannot do for a document."""

from __future__ import annotations

import contextlib
import errno
import os
import site
import sys
from importlib import machinery
from typing import Any


def start(config: dict[str, bool]) -> None:
    if config["renames"]:
        for name in "rename", "replace":
            setattr(os, name, _Rename(name))
            os.supports_dir_fd.add(getattr(os, name))
    _add_user_site()


def _add_user_site() -> None:
    """pip falls back on the user's folder where the environment belongs to someone else."""
    folder = site.ENABLE_USER_SITE and site.USER_SITE
    for i, path in enumerate(sys.path):
        if folder and folder not in sys.path and path.endswith("-packages") and not os.access(path, os.W_OK):
            # Python would remember that the folder is missing. A finder looks again.
            sys.path_importer_cache[folder] = machinery.FileFinder(
                folder,
                (machinery.ExtensionFileLoader, machinery.EXTENSION_SUFFIXES),
                (machinery.SourceFileLoader, machinery.SOURCE_SUFFIXES),
            )
            sys.path.insert(i, folder)


class _Rename:
    """os.rename, also for a folder of the checkout and between mounts.

    It is no function, since the pathlib of Python 3.9 would bind one as a method.
    """

    __module__ = "os"

    def __init__(self, name: str) -> None:
        self.__name__, self.__wrapped__, self.__doc__ = name, getattr(os, name), getattr(os, name).__doc__

    def __reduce__(self) -> str:
        return self.__name__

    def __call__(self, src: Any, dst: Any, **folders: int | None) -> None:
        try:
            self.__wrapped__(src, dst, **folders)
        except OSError as error:
            if error.errno != errno.EXDEV or any(folders.values()):
                raise
        else:
            return
        self._move(os.fsdecode(src), os.fsdecode(dst))

    def _move(self, source: str, target: str) -> None:
        """Rename a copy, so that the kernel still judges the target. What is open follows it."""
        import shutil
        import tempfile

        folder = os.path.isdir(source) and not os.path.islink(source)
        old, held = _real(source), _held()
        with tempfile.TemporaryDirectory(dir=os.path.dirname(os.path.abspath(target))) as staging:
            copy = os.path.join(staging, "copy")
            if folder:
                shutil.copytree(source, copy, symlinks=True, copy_function=_link_or_copy)
            else:
                shutil.copy2(source, copy, follow_symlinks=False)
            try:
                self.__wrapped__(copy, target)
            except OSError as error:
                raise OSError(error.errno, error.strerror, source, None, target) from None
        new = _real(target)
        (shutil.rmtree if folder else os.remove)(source)
        for descriptor, path in held.items():
            if (path + "/").startswith(old + "/"):
                _follow(descriptor, new + path[len(old) :])


def _real(path: str) -> str:
    """The absolute path, with no link followed at its end."""
    folder, name = os.path.split(path.rstrip("/"))
    return os.path.join(os.path.realpath(folder), name)


def _link_or_copy(source: str, target: str) -> None:
    """A link keeps the file's locks, and other processes' hold on it."""
    import shutil

    try:
        os.link(source, target)
    except OSError:
        shutil.copy2(source, target)


def _held() -> dict[int | None, str]:
    """The path of each descriptor, and under None that of the working folder."""
    held: dict[int | None, str] = {None: os.readlink("/proc/self/cwd")}
    for name in os.listdir("/proc/self/fd"):
        with contextlib.suppress(OSError):  # it has been closed, as the listing's own has
            held[int(name)] = os.readlink("/proc/self/fd/" + name)
    return held


def _follow(descriptor: int | None, path: str) -> None:
    import fcntl

    if descriptor is None:
        os.chdir(path)
        return
    with contextlib.suppress(OSError):  # it has been closed since, or its file is gone
        if os.fstat(descriptor).st_nlink and os.path.isfile(path):  # it was linked
            return
        opened = os.open(path, fcntl.fcntl(descriptor, fcntl.F_GETFL))
        try:
            os.lseek(opened, os.lseek(descriptor, 0, os.SEEK_CUR), os.SEEK_SET)
            os.dup2(opened, descriptor, os.get_inheritable(descriptor))
        finally:
            os.close(opened)
