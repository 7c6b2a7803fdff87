"""What a client shows while the image loads: a blurhash and a colour, from a tiny sample."""

import math
import string
from collections import defaultdict
from collections.abc import Sequence
from operator import mul

from PIL import Image

from imaging.pipeline import colors

SIDE = 16

_DIGITS = string.digits + string.ascii_uppercase + string.ascii_lowercase + "#$%*+,-.:;=?@[]^_{|}~"
_LINEAR = [
    level / 12.92 if level <= 0.04045 else ((level + 0.055) / 1.055) ** 2.4
    for level in (value / 255 for value in range(256))
]
# Evaluated at the pixels' centres: at their edges, so small a sample would skew the result.
_COSINES = [[math.cos(math.pi * n * (at + 0.5) / SIDE) for at in range(SIDE)] for n in range(4)]


def sample(picture: Image.Image) -> Image.Image:
    """Shrink the image to the small square that the blurhash and the colour are computed from."""
    grid = picture.resize((SIDE * 8, SIDE * 8), Image.Resampling.NEAREST)
    return grid.reduce(8)


def dominant_color(sample: Image.Image) -> str:
    """The mean of the largest group of similar, visible pixels."""
    data = sample.convert("RGBA").tobytes()
    groups = defaultdict(list)
    for red, green, blue, alpha in zip(*(data[band::4] for band in range(4)), strict=True):
        if alpha >= 64:
            groups[red >> 6, green >> 6, blue >> 6].append((red, green, blue))
    pixels = max(groups.values(), key=len, default=[(255, 255, 255)])
    return "#" + bytes(sum(band) // len(pixels) for band in zip(*pixels, strict=True)).hex()


def blurhash(sample: Image.Image, *, landscape: bool) -> str:
    """The format of blurha.sh, with four components along the longer side and three across."""
    across, down = (4, 3) if landscape else (3, 4)
    bands = [_components(band.tobytes(), across, down) for band in colors.on_white(sample).split()]
    mean, *details = zip(*bands, strict=True)
    strongest = max(abs(value) for detail in details for value in detail)
    level = _clamp(strongest * 166 - 0.5, 82)
    return (
        _base83(across - 1 + (down - 1) * 9, 1)
        + _base83(level, 1)
        + _base83(int.from_bytes(bytes(map(_to_srgb, mean))), 4)
        + "".join(_base83(_quantise(detail, (level + 1) / 166), 2) for detail in details)
    )


def _components(band: bytes, across: int, down: int) -> list[float]:
    """A cosine transform, of the rows first and then of the columns."""
    rows = [[_LINEAR[value] for value in band[at : at + SIDE]] for at in range(0, SIDE**2, SIDE)]
    columns = [[sum(map(mul, row, wave)) for row in rows] for wave in _COSINES[:across]]
    return [
        sum(map(mul, columns[x], _COSINES[y])) * (2 if x or y else 1) / SIDE**2
        for y in range(down)
        for x in range(across)
    ]


def _quantise(detail: Sequence[float], scale: float) -> int:
    red, green, blue = (
        _clamp(math.copysign(math.sqrt(abs(value) / scale), value) * 9 + 9.5, 18)
        for value in detail
    )
    return (red * 19 + green) * 19 + blue


def _to_srgb(light: float) -> int:
    level = light * 12.92 if light <= 0.0031308 else 1.055 * light ** (1 / 2.4) - 0.055
    return _clamp(level * 255 + 0.5, 255)


def _clamp(value: float, highest: int) -> int:
    return max(0, min(highest, math.floor(value)))


def _base83(number: int, length: int) -> str:
    return "".join(_DIGITS[number // 83**place % 83] for place in reversed(range(length)))
