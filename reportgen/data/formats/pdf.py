"""The text and the first page of a PDF."""

import base64
import zlib
from contextlib import closing
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reportgen.errors import DataError

PIXELS = 372  # on the long side of the page


def parse(content: bytes, name: str) -> dict[str, Any]:
    import pypdfium2 as pdfium

    try:
        with closing(pdfium.PdfDocument(content)) as document:
            text = "\n".join(_text(page) for page in document)
            first = document[0]
            grey = first.render(scale=PIXELS / max(*first.get_size(), 1), grayscale=True).to_numpy()
            page = [*grey.shape[:2], base64.b64encode(zlib.compress(grey.tobytes())).decode()]
    except (pdfium.PdfiumError, ValueError) as error:
        raise DataError(f"{name} is damaged or locked. {error} Replace it, or take it out.") from None
    return {"text": text.strip(), "page": page}


def image(page: tuple[int, int, str]) -> NDArray[np.uint8]:
    """The array of a `page` as `parse` packs it."""
    height, width, packed = page
    return np.frombuffer(zlib.decompress(base64.b64decode(packed)), np.uint8).reshape(height, width)


def _text(page: Any) -> str:
    """PDFium puts U+FFFE or U+0002 where a hyphen broke a word."""
    with closing(page), closing(page.get_textpage()) as layer:
        text: str = layer.get_text_range()
    return text.replace("\ufffe", "").replace("\x02", "").replace("\r\n", "\n")
