"""Reads pictures, and has a model work on several at once."""

import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pi_heif
import threadpoolctl
from PIL import Image, ImageOps

from .models import Model
from .transformer import Floats

pi_heif.register_heif_opener()
Image.MAX_IMAGE_PIXELS = 100_000_000  # Pillow refuses twice as many.


def read(path: Path) -> Image.Image:
    """The picture upright, in 8-bit colour, and on white where it is transparent."""
    with Image.open(path) as stored:
        stored.draft(None, (448, 448))  # A large JPEG is decoded at a fraction of its size.
        picture = ImageOps.exif_transpose(stored)
    if picture.mode.startswith("I;16"):
        picture = picture.convert("I").point(lambda value: value / 257)
    return Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture.convert("RGBA")).convert("RGB")


def embed_all(model: Model, paths: Sequence[Path], threads: int | None) -> Iterator[Floats | str]:
    """For each path in turn, its features or the reason why it cannot be read."""

    def embed(path: Path) -> Floats | str:
        try:
            picture = read(path)
        except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
            return str(error)
        return model.embed(picture)

    with threadpoolctl.threadpool_limits(1), ThreadPoolExecutor(threads or os.cpu_count()) as pool:
        for start in range(0, len(paths), 1000):  # The pool holds all that it is given.
            yield from pool.map(embed, paths[start : start + 1000])
