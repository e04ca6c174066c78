"""Recovery of planted low-rank matrices from gross errors."""

from pathlib import Path

import numpy as np

from program import print_heading, print_row, rankmask

COLOURS = {"nncrpca": "#0072b2", "ncrpca": "#d55e00", "ialm": "#555555"}


def recover(scratch: Path, solver: str, side: int, rank: int, share: float) -> tuple[float, int]:
    """The relative error of L and its rank. L's entries are near 1, and the errors up to 50."""
    random = np.random.default_rng([side, rank, round(100 * share)])
    truth = random.normal(size=(side, rank)) @ random.normal(size=(rank, side)) / np.sqrt(rank)
    errors = random.uniform(-50, 50, truth.shape) * (random.random(truth.shape) < share)
    np.save(scratch / "x.npy", truth + errors)
    (summary,) = rankmask("decompose", scratch / "x.npy", "--solver", solver, "--out", scratch)
    error = np.linalg.norm(np.load(scratch / "L.npy") - truth) / np.linalg.norm(truth)
    return float(error), summary["rank"]


def print_recovery(scratch: Path) -> None:
    print_heading("rank", "errors", *(f"`{solver}`" for solver in COLOURS))
    for rank in (5, 25, 50):
        for share in (0.05, 0.1, 0.2):
            results = (recover(scratch, solver, 500, rank, share) for solver in COLOURS)
            cells = (f"{error:.0e}, rank {found}" for error, found in results)
            print_row([rank, f"{share:.0%}", *cells])


def find_limits(scratch: Path, solver: str, side: int, ranks: range) -> list[int]:
    """For each rank, the most errors that the solver recovers from, in steps of 5 percent."""
    limits = []
    percent = 0
    # Lower ranks are easier, so each search starts where the one before it ended.
    for rank in reversed(ranks):
        while percent < 95:
            error, found = recover(scratch, solver, side, rank, (percent + 5) / 100)
            if error > 1e-5 or found != rank:
                break
            percent += 5
        limits.append(percent)
    return limits[::-1]


def draw_limits(scratch: Path, file: Path) -> None:
    side, ranks, most_percent = 200, range(5, 80, 10), 70

    def place(rank: float, percent: float) -> tuple[float, float]:
        return 60 + 6.2 * rank, 320 - 4 * percent

    def text(x: float, y: float, words: object, style: str = 'text-anchor="middle"') -> str:
        return f'<text x="{x:g}" y="{y:g}" {style}>{words}</text>'

    shapes = [
        '<rect width="560" height="370" fill="white"/>',
        text(290, 22, "Most gross errors from which L is recovered exactly"),
        text(290, 360, f"rank of a {side} x {side} matrix"),
        *(text(place(rank, 0)[0], 338, rank) for rank in ranks),
    ]
    for percent in range(0, most_percent + 1, 10):
        x, y = place(0, percent)
        shapes.append(f'<path d="M{x:g} {y:g}h480" stroke="#dddddd"/>')
        shapes.append(text(x - 8, y + 4, f"{percent}%", 'text-anchor="end"'))
    print_heading("rank", *map(str, ranks))
    for index, (solver, colour) in enumerate(COLOURS.items()):
        limits = find_limits(scratch, solver, side, ranks)
        print_row([f"`{solver}`", *(f"{limit}%" for limit in limits)])
        points = " ".join(f"{x:g},{y:g}" for x, y in map(place, ranks, limits))
        shapes.append(
            f'<polyline points="{points}" fill="none" stroke="{colour}" stroke-width="2"/>'
        )
        shapes.append(text(450, 60 + 18 * index, solver, f'fill="{colour}"'))
    start = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 560 370" width="560" '
    file.write_text(
        "\n".join([start + 'font-family="sans-serif" font-size="13">', *shapes, "</svg>\n"])
    )
