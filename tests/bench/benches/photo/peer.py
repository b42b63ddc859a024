"""libvips's side of the benchmark. Usage: peer.py PHOTO FOLDER WIDTH HEIGHT RUNS RADIUS..

It leaves the photo and its own result in FOLDER as RGBA bytes, and prints its version and then one time a line.
"""

import sys
import time
from collections.abc import Callable
from pathlib import Path

import pyvips
from pyvips import Image

GAIN = 2**0.25
SATURATION = 1.2
RADIUS = 4.0
CONTRAST = 1.1
LUMA = [0.2126, 0.7152, 0.0722]


def recolour(picture: Image) -> Image:
    """Exposure and saturation, as one matrix."""
    rows = [[GAIN * ((1 - SATURATION) * LUMA[x] + SATURATION * (x == y)) for x in range(3)] for y in range(3)]
    return picture.recomb(rows)


def sharpen(picture: Image, precision: str) -> Image:
    return picture.conv(Image.new_from_array([[-1, -2, -1], [-2, 28, -2], [-1, -2, -1]], scale=16), precision=precision)


def contrast(picture: Image) -> Image:
    return picture.maplut(Image.identity().linear(CONTRAST, 128 - 127.5 * CONTRAST, uchar=True))


def in_linear_light(photo: Image) -> Image:
    """Runs the filters with the same formulas as ours, though libvips cuts its Gaussian off sooner."""
    blurred = recolour(photo.sRGB2scRGB()).gaussblur(RADIUS, min_ampl=0.02, precision="float")
    return contrast(sharpen(blurred, "float").scRGB2sRGB())


def on_bytes(photo: Image) -> Image:
    """Runs the filters in libvips's quickest way, which is its default: on encoded bytes, with integer SIMD."""
    return contrast(sharpen(recolour(photo).cast("uchar").gaussblur(RADIUS), "integer"))


def best(runs: int, pipeline: Callable[[], Image]) -> float:
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        pipeline().copy_memory()
        times.append(time.perf_counter() - start)
    return min(times)


def main() -> None:
    path = sys.argv[1]
    folder = Path(sys.argv[2])
    width, height, runs, *radii = map(int, sys.argv[3:])
    pyvips.cache_set_max(0)
    photo = Image.thumbnail(path, width, height=height, size="force").colourspace("srgb")[:3].copy_memory()
    (folder / "photo").write_bytes(photo.bandjoin(255).write_to_memory())
    (folder / "result").write_bytes(in_linear_light(photo).bandjoin(255).write_to_memory())
    print(f"libvips {pyvips.version(0)}.{pyvips.version(1)}")
    print(best(runs, lambda: in_linear_light(photo)))
    print(best(runs, lambda: on_bytes(photo)))
    for radius in radii:
        print(best(runs, lambda: photo.gaussblur(radius)))


main()
