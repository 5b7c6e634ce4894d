"""Times commands with hyperfine, and prints each comparison as a row of a Markdown table."""

from __future__ import annotations

import json
import statistics
import subprocess
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

ROUNDS = 3
SECONDS_PER_ROUND = 1.0
SLOW_SECONDS = 10.0  # what takes so long varies little, and is timed in the first round alone


@dataclass
class Command:
    label: str
    line: str
    folder: Path
    # A command that breaks is fast, so any other exit status ends the benchmark.
    statuses: tuple[int, ...] = (0,)
    prepare: str = ""
    seconds: list[float] = field(default_factory=list)
    peak_bytes: int = 0

    def measure(self, runs: int) -> list[float]:
        with tempfile.NamedTemporaryFile() as export:
            options = ["--shell=none", "--ignore-failure", f"--runs={runs}", f"--export-json={export.name}"]
            options += [f"--prepare={self.prepare}"] if self.prepare else []
            subprocess.run(
                ["hyperfine", *options, self.line], cwd=self.folder, capture_output=True, check=True
            )
            (result,) = json.load(export)["results"]
        if not set(result["exit_codes"]) <= set(self.statuses):
            raise SystemExit(f"`{self.line}` in {self.folder} exited with {result['exit_codes']}")
        self.peak_bytes = max(self.peak_bytes, *result["memory_usage_byte"])
        return list(result["times"])

    @property
    def median(self) -> float:
        return statistics.median(self.seconds)


def print_header() -> None:
    print("| Job | nbcheck | Peak memory | Beside | Its time | Its time / nbcheck's |")
    print("|---|--:|--:|---|--:|--:|")


def compare(ours: Command, *others: Command) -> None:
    """Warms each command, then lets them take turns, so that a slow minute falls on all alike."""
    commands = (ours, *others)
    firsts = [command.measure(1)[0] for command in commands]
    for _ in range(ROUNDS):
        for command, seconds in zip(commands, firsts):
            if min(command.seconds, default=0) < SLOW_SECONDS:
                command.seconds += command.measure(max(int(SECONDS_PER_ROUND / seconds), 1))

    first = f"| {ours.label} | {shown(ours.median)} | {ours.peak_bytes / 1e6:.0f} MB "
    for other in others:
        print(
            f"{first}| {other.label} | {shown(other.median)} | {other.median / ours.median:.2f} |", flush=True
        )
        first = "| | | "
    if not others:
        print(first + "| | | |", flush=True)


def shown(seconds: float) -> str:
    return f"{seconds * 1000:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s"
