"""What scripts/measure-methods runs."""

import argparse
import tempfile
from collections.abc import Callable
from pathlib import Path

import footage
import planted

PLOT = Path(__file__).parents[2] / "docs" / "images" / "recovery.svg"


def main() -> None:
    parser = argparse.ArgumentParser(prog="measure-methods")
    parser.add_argument("clips", type=Path)
    parser.add_argument("wallflower", type=Path)
    parser.add_argument("sections", nargs="*")
    arguments = parser.parse_args()
    clips, wallflower = arguments.clips, arguments.wallflower
    sections: dict[str, Callable[[Path], None]] = {
        "speed": lambda scratch: footage.print_speed(scratch, clips),
        "planted": planted.print_recovery,
        "limits": lambda scratch: planted.draw_limits(scratch, PLOT),
        "comparison": lambda scratch: footage.print_comparison(scratch, clips, wallflower),
        "surrogates": lambda scratch: footage.print_surrogates(scratch, wallflower),
        "backgrounds": lambda scratch: footage.print_backgrounds(scratch, clips),
    }
    if unknown := set(arguments.sections) - set(sections):
        parser.error(f"{', '.join(unknown)} is not one of {', '.join(sections)}")
    for name, measure in sections.items():
        if name in (arguments.sections or sections):
            print(f"\n## {name}")
            with tempfile.TemporaryDirectory() as scratch:
                measure(Path(scratch))


if __name__ == "__main__":
    main()
