"""A figure in the formats that journals ask for, and as the picture that stands for it in Word."""

import io
from dataclasses import dataclass
from typing import Self

from PIL import Image

from cohortbench.report.figures.figure import Figure
from cohortbench.report.figures.sheet import INCH

DPI = 600
Image.MAX_IMAGE_PIXELS = (
    None  # the limit is for strangers' files, and our own largest heat maps can exceed it
)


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
