"""Bytes to text, and names as people type them."""

import unicodedata
from collections.abc import Iterable

import chardet

from reportgen.errors import DataError


def decode(content: bytes, name: str, encoding: str | None = None) -> tuple[str, str]:
    """The text, with one kind of line end and one spelling of each accent, and its encoding."""
    encoding = encoding or chardet.detect(
        content, encoding_era=chardet.EncodingEra.MODERN_WEB, max_bytes=len(content) + 1, prefer_superset=True
    ).get("encoding")
    if encoding is None:
        raise DataError(f"{name} is not text. Save it as UTF-8 text.")
    try:
        text = content.decode(encoding).lstrip("\ufeff").rstrip("\x1a")
    except LookupError:
        raise DataError(f"There is no encoding {encoding!r}. Try utf-8 or cp1252.", ("encoding",)) from None
    except UnicodeError:
        raise DataError(
            f"{name} is not {encoding} text. Save it as UTF-8, or give its `encoding`.", ("encoding",)
        ) from None
    return unicodedata.normalize("NFC", text.replace("\r\n", "\n").replace("\r", "\n")), encoding


def fold(name: str) -> str:
    """What is left of a name without its case and spacing."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def gist(value: str) -> str:
    """Equal for a class or category however it was typed."""
    return fold(value).removeprefix("+").removesuffix(".")


def find(name: str, names: Iterable[str]) -> str | None:
    """The one of `names` that is meant by `name`."""
    alike = [other for other in names if fold(other) == fold(name)]
    return name if name in alike else alike[0] if len(alike) == 1 else None


def quoted(cell: str) -> str:
    """A cell for a message in the terminal."""
    return repr(cell if len(cell) <= 40 else f"{cell[:40]}…")
