"""Runs rankmask on one thread, reads footage, and prints Markdown tables."""

import json
import os
import subprocess
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Summary = dict[str, Any]


def command_line(*arguments: object) -> list[str]:
    return [os.environ["RANKMASK"], *map(str, arguments), "--threads", "1", "--overwrite"]


def rankmask(*arguments: object) -> list[Summary]:
    """The JSON lines that a command prints."""
    printed = subprocess.check_output(command_line(*arguments))
    return [json.loads(line) for line in printed.splitlines()]


def read_grey(file: Path) -> Array:
    """A video or a picture as full-range luma, with one frame a column."""
    probe = ["ffprobe", "-v", "error", "-show_entries", "stream=width,height", "-of", "json"]
    stream = json.loads(subprocess.check_output([*probe, str(file)]))["streams"][0]
    decode = ["ffmpeg", "-v", "error", "-i", str(file), "-f", "rawvideo", "-pix_fmt", "gray", "-"]
    levels = np.frombuffer(subprocess.check_output(decode), np.uint8)
    return levels.reshape(-1, stream["width"] * stream["height"]).T.astype(np.float64)


def print_row(cells: Iterable[object]) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_heading(*cells: str) -> None:
    print()
    print_row(cells)
    print_row("---" for _ in cells)
