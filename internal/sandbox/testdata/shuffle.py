"""Does random things to the working folder, and prints what comes of each. The argument is a seed."""

import errno
import os
import random
import shutil
import stat
import sys


def tree(folder: str) -> list:
    found = []
    for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
        info = entry.stat(follow_symlinks=False)
        assert entry.is_dir(follow_symlinks=False) == stat.S_ISDIR(info.st_mode), entry
        if entry.is_symlink():
            found.append((entry.name, os.readlink(entry)))
        else:
            found.append((entry.name, tree(entry.path) if entry.is_dir() else (read(entry.path), info.st_mode)))
    return found


def read(path: str) -> str:
    with open(path) as file:
        return file.read()


def write(path: str, mode: str) -> None:
    with open(path, mode) as file:
        file.write(mode)


chance = random.Random(sys.argv[1])
for step in range(150):
    a, b = ("/".join(chance.choices("aabbcdl", k=chance.choice([1, 2, 2, 3]))) for _ in "ab")
    action, *args = chance.choice(
        [(read, a), (write, a, chance.choice(["w", "a", "x", "r+"])), (os.mkdir, a), (os.rmdir, a), (os.remove, a), (os.rename, a, b), (os.rename, a, b)]
        + [(os.symlink, b, a), (os.link, a, b), (os.truncate, a, 1), (os.chmod, a, 0o750), (os.path.isdir, f"{a}/../{b}"), (tree, a)]
        + [(shutil.rmtree, a)] * (step > 100)
    )
    try:
        outcome = action(*args)
    except OSError as error:
        outcome = errno.errorcode.get(error.errno)
    print(action.__name__, *args, outcome)
print(tree("."))
