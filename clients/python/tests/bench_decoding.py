"""Times the decoding of each form at 360p and 4K, on masks of twenty discs."""

import io
import time
import timeit
from functools import partial

import numpy as np
from PIL import Image
from test_decoding import plain_coco_rle

from rankmask import _decoding


def encoded(pixels, kind):
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, kind)
    return file.getvalue()


def main():
    random = np.random.default_rng(1)
    for width, height in ((640, 360), (3840, 2160)):
        y, x = np.ogrid[:height, :width]
        mask = np.zeros((height, width), bool)
        for across, down in random.random((20, 2)):
            mask |= np.hypot(x - across * width, y - down * height) < height / 20
        grey = mask * np.uint8(255)
        frame = grey[..., None] // 2 + random.integers(0, 16, (height, width, 3), np.uint8)
        packed = np.packbits(mask, axis=1).tobytes()
        for decode, *arguments in (
            (_decoding.decode_coco_rle, plain_coco_rle(mask), width, height),
            (_decoding.decode_packed_bits, packed, width, height),
            (_decoding.decode_png_mask, encoded(grey, "PNG")),
            (_decoding.decode_jpeg, encoded(frame, "JPEG")),
        ):
            timer = timeit.Timer(partial(decode, *arguments), timer=time.process_time)
            seconds = min(timer.repeat(repeat=30, number=1))
            print(f"{height:4}p {decode.__name__:20}{1000 * seconds:8.2f} ms")


if __name__ == "__main__":
    main()
