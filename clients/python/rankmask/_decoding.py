"""Masks and pictures from their wire forms. Every array is in C order and writable."""

import io

import numpy as np
from numpy.typing import NDArray
from PIL import Image

Mask = NDArray[np.bool_]
Picture = NDArray[np.uint8]

# COCO writes a number in two's complement, five bits to a character, lowest bits first.
_DIGIT_BITS = 5
_DIGIT_MASK = 0x1F
_SIGN_BIT = 0x10
_MORE_BIT = 0x20


def _run_lengths(counts: str) -> NDArray[np.int64]:
    codes = np.frombuffer(counts.encode("ascii"), np.uint8).astype(np.int64) - ord("0")
    if codes.size == 0 or codes.min() < 0 or codes.max() >= 2 * _MORE_BIT or codes[-1] & _MORE_BIT:
        raise ValueError("the run lengths are not in COCO's form")
    lasts = np.flatnonzero(codes < _MORE_BIT)
    digits = np.diff(lasts, prepend=-1)
    firsts = lasts - digits + 1
    places = np.arange(codes.size) - np.repeat(firsts, digits)
    lengths: NDArray[np.int64] = np.add.reduceat(
        (codes & _DIGIT_MASK) << (_DIGIT_BITS * places), firsts
    )
    lengths -= ((codes[lasts] & _SIGN_BIT) != 0) << (_DIGIT_BITS * digits)
    # From the fourth on, a length is stored as its difference from the one two places before it.
    for first in (1, 2):
        lengths[first::2] = np.cumsum(lengths[first::2])
    return lengths


def _unpack(rows: NDArray[np.uint8], width: int) -> Mask:
    return np.unpackbits(rows, axis=1, count=width).view(np.bool_)


def decode_coco_rle(counts: str, width: int, height: int) -> Mask:
    """Marks the runs' ends in packed rows and fills down the columns, so nothing is transposed."""
    lengths = _run_lengths(counts)
    if lengths.min() < 0 or lengths.sum() != width * height:
        raise ValueError(f"the run lengths do not add up to {width}x{height}")
    ends = np.cumsum(lengths)
    edges = ends[ends < width * height]

    rows = np.zeros((height, (width + 63) // 64 * 8), np.uint8)
    inside_at_top = np.searchsorted(edges, np.arange(width) * height) & 1
    rows[0, : (width + 7) // 8] = np.packbits(inside_at_top)
    x, y = np.divmod(edges, height)
    bits = (0x80 >> (x & 7)).astype(np.uint8)
    np.bitwise_xor.at(rows.reshape(-1), y * rows.shape[1] + (x >> 3), bits)
    words = rows.view(np.uint64)
    np.bitwise_xor.accumulate(words, axis=0, out=words)
    return _unpack(rows, width)


def decode_packed_bits(data: bytes, width: int, height: int) -> Mask:
    return _unpack(np.frombuffer(data, np.uint8).reshape(height, (width + 7) // 8), width)


def decode_png_mask(data: bytes) -> Mask:
    mask: Mask = np.asarray(Image.open(io.BytesIO(data))) != 0
    return mask


def decode_jpeg(data: bytes) -> Picture:
    """RGB, as height x width x 3, also from a grey camera."""
    image = Image.open(io.BytesIO(data))
    return np.array(image if image.mode == "RGB" else image.convert("RGB"))
