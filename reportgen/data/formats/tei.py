"""TEI XML: P5, and the older upper-case dialect of the Text Creation Partnership."""

import re
import unicodedata
from collections.abc import Iterator
from typing import Any

from reportgen.errors import DataError

HEADERS = {"teiheader", "header"}
# These may stand inside a word. Any other element parts words.
INLINE = {"hi", "seg", "g", "c", "gap", "sup", "sub", "above", "below", "abbr", "expan", "ex", "am", "choice"}
INLINE |= {"corr", "reg", "sic", "orig", "unclear", "supplied", "add", "del", "emph", "milestone", "pb"}
BREAK = "\u2223"  # where a line's end broke a word
BREAKS = {"char:EOLhyphen", "char:EOLunhyphen"}


def parse(content: bytes, name: str) -> dict[str, Any]:
    from lxml import etree

    parser = etree.XMLParser(resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True)
    try:
        root = etree.fromstring(content.lstrip(b" \t\r\n"), parser)
    except etree.XMLSyntaxError as error:
        raise DataError(f"{name} is not well-formed XML: {error.msg}. Mend it, or take it out.") from None
    headers = [element for element in root.iter("{*}*") if _tag(element) in HEADERS]
    subjects = [heading for header in headers for heading in _headings(header)]
    for header in headers:
        header.clear(keep_tail=True)
    texts = list(_texts(root))
    if not texts:
        raise DataError(f"{name} has no <text> element, so it is not TEI. Convert it, or take it out.")
    names = (_name(element) for text in texts for element in text.iter("{*}*"))
    return {
        "text": _joined("".join(piece for text in texts for piece in _pieces(text))),
        "markup": " ".join(name for name in names if name.lower() not in HEADERS),
        "subjects": list(dict.fromkeys(filter(None, subjects))),
    }


def _name(element: Any) -> str:
    """An entity, which is never expanded, has none."""
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


def _tag(element: Any) -> str:
    return _name(element).lower()


def _headings(header: Any) -> Iterator[str]:
    for keywords in (element for element in header.iter() if _tag(element) == "keywords"):
        terms = (element for element in keywords.iter() if _tag(element) in ("term", "item"))
        yield from (_joined("".join(term.itertext())) for term in terms)


def _texts(element: Any) -> Iterator[Any]:
    """The outermost ones, since a group nests them."""
    if _tag(element) == "text":
        yield element
    else:
        for child in element:
            yield from _texts(child)


def _pieces(element: Any) -> list[str]:
    tag = _tag(element)
    if element.get("ref") in BREAKS or element.get("break") == "no":
        return [BREAK]
    if tag in ("", "gap", "figdesc"):  # An editor's description is not the author's text.
        return []
    pieces = [element.text or ""]
    for child in element[-1:] if tag == "choice" else element:
        pieces += _pieces(child)
        pieces.append(child.tail or "")
    return pieces if tag in INLINE else [" ", *pieces, " "]


def _joined(text: str) -> str:
    spaced = " ".join(text.replace("\u00a6", BREAK).replace("ſ", "s").split())
    return unicodedata.normalize("NFC", re.sub(f" ?{BREAK} ?", "", spaced))
