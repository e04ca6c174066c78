import numpy as np
import pytest

from rankmask._decoding import decode_coco_rle, decode_packed_bits


def plain_coco_rle(mask):
    pixels = mask.ravel(order="F")
    lengths = np.diff([0, *np.flatnonzero(np.diff(pixels, prepend=False)), pixels.size]).tolist()
    text = ""
    for index, length in enumerate(lengths):
        number = length - (lengths[index - 2] if index > 2 else 0)
        while not -16 <= number < 16:
            text += chr(48 + 32 + number % 32)
            number //= 32
        text += chr(48 + number % 32)
    return text


@pytest.mark.parametrize("shape", [(1, 1), (1, 70), (70, 1), (9, 64), (33, 65), (241, 321)])
@pytest.mark.parametrize("density", [0, 0.002, 0.5, 0.998, 1])
def test_masks_round_trip(shape, density):
    mask = np.random.default_rng(1).random(shape) < density
    height, width = shape
    for decoded in (
        decode_coco_rle(plain_coco_rle(mask), width, height),
        decode_packed_bits(np.packbits(mask, axis=1).tobytes(), width, height),
    ):
        np.testing.assert_array_equal(decoded, mask, strict=True)
        assert decoded.flags.c_contiguous and decoded.flags.writeable


@pytest.mark.parametrize("counts", ["", "5", "7", "O7", "6 ", "`", "é"])
def test_bad_run_lengths_are_refused(counts):
    with pytest.raises(ValueError):
        decode_coco_rle(counts, 3, 2)
