"""A figure in the formats that journals ask for, and as the picture that stands for it in Word."""

import io
import multiprocessing
from collections.abc import Iterable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from typing import Self

from PIL import Image

from cohortbench.cores import usable_cores
from cohortbench.report.figures.figure import Figure
from cohortbench.report.figures.sheet import INCH

DPI = 600
MOST_WORKERS = 4
# The limit is for strangers' files, and our own largest heat maps can exceed it.
Image.MAX_IMAGE_PIXELS = None


@dataclass(frozen=True)
class Picture:
    pdf: bytes
    tiff: bytes
    png: bytes  # at half the resolution
    width: float  # in points
    height: float

    @classmethod
    def of(cls, figure: Figure) -> Self:
        # Journals refuse a TIFF with an alpha channel, which matplotlib always writes.
        with Image.open(io.BytesIO(figure.saved("tiff", DPI))) as drawn:
            image = drawn.convert("RGB")
        image.save(tiff := io.BytesIO(), "tiff", compression="tiff_lzw", dpi=(DPI, DPI))
        image.reduce(2).save(png := io.BytesIO(), "png", compress_level=3)
        width, height = (side * INCH / DPI for side in image.size)
        return cls(figure.saved("pdf"), tiff.getvalue(), png.getvalue(), width, height)


def pictures_of(figures: Iterable[Figure]) -> list[Picture]:
    """In processes, since matplotlib's settings are global."""
    with ProcessPoolExecutor(min(usable_cores(), MOST_WORKERS), multiprocessing.get_context("fork")) as pool:
        return list(pool.map(Picture.of, figures))
