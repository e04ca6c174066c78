"""The measurements on real clips."""

import json
import os
import subprocess
import time
from pathlib import Path

import numpy as np

from program import Array, Summary, command_line, print_heading, print_row, rankmask, read_grey

TRUE_BACKGROUNDS = ("hall", "candela", "caviar1")
BATCH = "nncrpca,ncrpca,ialm,godec,regl1-alm,outlier-pursuit"
SURROGATES = [
    "nncrpca",
    "nuclear",
    "gamma",
    "geman",
    "log-det",
    "logarithm",
    "llp",
    "lp",
    "weighted-schatten",
    "scad",
    "mcp",
    "capped-l1",
    "laplace",
    "etp",
]
COLUMNS = {
    "cpu_seconds": ".2f",
    "iterations": "d",
    "rank": ".3g",
    "relative_error": ".1e",
    "rmse": ".2f",
    "f": ".3f",
}


def compare(scratch: Path, clip: Path, solvers: str, *options: str) -> list[Summary]:
    output = ["--json", "--out", scratch / "sheet.png"]
    return rankmask("compare", clip, "--size", "160x120", "--solvers", solvers, *options, *output)


def print_table(rows: list[Summary]) -> None:
    print_heading("clip", "solver", "seconds", "iterations", "rank", "relative error", "RMSE", "F")
    for row in rows:
        cells = (format(row[key], form) if key in row else "" for key, form in COLUMNS.items())
        print_row([row["clip"], row["solver"], *cells])


def print_comparison(scratch: Path, clips: Path, wallflower: Path) -> None:
    rows = []
    for clip in [*sorted(wallflower.iterdir()), *(clips / name for name in TRUE_BACKGROUNDS)]:
        rows += compare(scratch, clip, BATCH)
        (heavier,) = compare(scratch, clip, "ialm", "--set", "rank_weight=6")
        rows.append(heavier | {"solver": "ialm, weight 6"})
        rows += compare(scratch, clip, "gosus,mod-reprocs")
    print_table(rows)


def print_surrogates(scratch: Path, wallflower: Path) -> None:
    solvers = ",".join(f"nncrpca:{name}" for name in SURROGATES)
    print_table(compare(scratch, wallflower / "waving-trees", solvers))


def textbook_alm(x: Array, tolerance: float) -> tuple[int, int]:
    """Inexact ALM with a full SVD. Returns its iterations and the rank."""
    weight = 1 / np.sqrt(max(x.shape))
    spectral_norm = float(np.sqrt(np.linalg.eigvalsh(x.T @ x)[-1]))
    multiplier = x / max(spectral_norm, np.abs(x).max() / weight)
    mu = 1.25 / spectral_norm
    low_rank = np.zeros_like(x)
    iterations = 0
    while True:
        shifted = x + multiplier / mu
        sparse = shifted - low_rank
        sparse -= np.clip(sparse, -weight / mu, weight / mu)
        left, values, right = np.linalg.svd(shifted - sparse, full_matrices=False)
        rank = int((values > 1 / mu).sum())
        low_rank = (left[:, :rank] * (values[:rank] - 1 / mu)) @ right[:rank]
        residual = x - low_rank - sparse
        multiplier += mu * residual
        mu *= 1.5
        iterations += 1
        if np.linalg.norm(residual) <= tolerance * np.linalg.norm(x):
            return iterations, rank


def run_for_usage(command: list[str]) -> tuple[bytes, float, float]:
    """What the command prints, its CPU seconds and its peak megabytes."""
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        _, status, usage = os.wait4(process.pid, 0)
        if status != 0 or process.stdout is None:
            raise subprocess.CalledProcessError(status, command)
        return (
            process.stdout.read(),
            usage.ru_utime + usage.ru_stime,
            usage.ru_maxrss * 1024 / 1e6,
        )


def print_speed(scratch: Path, clips: Path) -> None:
    video = clips / "hall" / "video.mp4"
    # These come first, as a child's peak memory starts at its parent's.
    _, _, idle_mb = run_for_usage([os.environ["RANKMASK"], "--version"])
    print_heading("method", "solving, s", "whole command, s", "iterations", "rank", "peak MB")
    for solver in ("nncrpca", "ialm"):
        command = command_line("decompose", video, "--solver", solver, "--out", scratch)
        printed, seconds, peak_mb = run_for_usage(command)
        summary = json.loads(printed)
        times = (f"{summary['cpu_seconds']:.1f}", f"{seconds:.1f}")
        print_row(
            [solver, *times, summary["iterations"], summary["rank"], f"{peak_mb - idle_mb:.0f}"]
        )
    x = np.ascontiguousarray(read_grey(video))
    start = time.process_time()
    iterations, rank = textbook_alm(x, 1e-3)
    print_row(["NumPy", f"{time.process_time() - start:.1f}", "", iterations, rank, ""])


def print_backgrounds(scratch: Path, clips: Path) -> None:
    measures = ("mean error", "error pixels")
    print_heading(
        "clip", *(f"{who}: {what}" for who in ("median", "ours") for what in measures), "seconds"
    )
    for name in TRUE_BACKGROUNDS:
        video = clips / name / "video.mp4"
        truth = read_grey(clips / name / "background.png")[:, 0]
        (summary,) = rankmask("background", video, "--out", scratch / "scene.png")
        cells = []
        for found in (np.median(read_grey(video), axis=1), read_grey(scratch / "scene.png")[:, 0]):
            error = np.abs(found - truth)
            cells += [f"{error.mean():.2f}", f"{(error > 20).mean():.2%}"]
        print_row([name, *cells, f"{summary['cpu_seconds']:.1f}"])
