"""Hands the moving parts of each frame to a detector, so that it never sees an empty scene."""

import argparse
import itertools
from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import NDArray

import rankmask

# Takes a batch of RGB crops and gives a label for each.
Detector = Callable[[list[NDArray[np.uint8]]], list[str]]


def detect(
    client: rankmask.Client, detector: Detector, *cameras: str
) -> Iterator[tuple[rankmask.Result, rankmask.Box, str]]:
    """However slow the detector is, each batch comes from a camera's newest frame."""
    for result in client.results(*cameras, mask_format="none", crops=True, only_motion=True):
        crops = {box: box.crop for box in result.boxes if box.crop is not None}
        if crops:
            for box, label in zip(crops, detector(list(crops.values())), strict=True):
                yield result, box, label


def label_by_shape(crops: list[NDArray[np.uint8]]) -> list[str]:
    """Stands in for your model."""
    return ["tall" if crop.shape[0] > crop.shape[1] else "wide" for crop in crops]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cameras", nargs="*", help="default: all")
    parser.add_argument("--server", default="127.0.0.1:50051")
    parser.add_argument("--count", type=int, help="stop after this many detections")
    args = parser.parse_args()
    with rankmask.Client(args.server) as client:
        detections = detect(client, label_by_shape, *args.cameras)
        for result, box, label in itertools.islice(detections, args.count):
            print(f"{result.camera} frame {result.sequence}: {label} at {box.x},{box.y}")


if __name__ == "__main__":
    main()
