"""The SGML files of Reuters-21578."""

import html
import re
from functools import lru_cache

import pandas as pd

from reportgen.columns import Kind
from reportgen.data.files.cache import parsed
from reportgen.data.files.locate import members
from reportgen.data.formats.raw import RawTable, Request, places, text_array
from reportgen.errors import DataError

KINDS: dict[str, Kind] = {"title": "text", "body": "text", "text": "text", "topics": "tags"}
KINDS |= {"topics_flag": "category", "lewis_split": "category"}


REFERENCE = re.compile(r"&#?\w{1,8};")
_character = lru_cache(html.unescape)


def read(request: Request) -> RawTable:
    with members(request.file, request.folder, request.path) as files:
        names = [name for name in files if name.lower().removesuffix(".gz").endswith((".sgm", ".sgml"))]
        stories = [story for name in names for story in parsed(parse, files[name](), name, request.cache)]
    if not stories:
        raise DataError(f"{request.name} holds no .sgm file with <REUTERS> stories.")
    titles, bodies, topics, flags, splits = zip(*stories, strict=True)
    texts = [f"{title}\n{body}" for title, body in zip(titles, bodies, strict=True)]
    columns = [
        *map(text_array, (titles, bodies, texts)),
        list(map(tuple, topics)),
        *map(text_array, (flags, splits)),
    ]
    index = places("story", range(1, len(stories) + 1), request.name)
    return RawTable(pd.DataFrame(dict(zip(KINDS, columns, strict=True)), index), KINDS, "topics", only="text")


def parse(content: bytes, name: str) -> list[list[str | list[str]]]:
    """Each story's title, body, topics, topics flag and split."""
    text = content.decode("latin-1").replace("\r\n", "\n").replace("\r", "\n")
    stories: list[list[str | list[str]]] = []
    for number, story in enumerate(text.split("<REUTERS")[1:], 1):
        place = f"Story {number} of {name}"
        attributes, _, inner = _element(f"<REUTERS>{story}", "REUTERS", place).partition(">")
        title, body, topics = (_element(inner, tag, place) for tag in ("TITLE", "BODY", "TOPICS"))
        tags = [_plain(tag) for tag in re.findall("<D>([^<]+)</D>", topics)]
        flags = dict(re.findall(r'\b(TOPICS|LEWISSPLIT)="([^"]*)"', attributes))
        stories.append(
            [_plain(title), _plain(body), tags, flags.get("TOPICS", ""), flags.get("LEWISSPLIT", "")]
        )
    return stories


def _element(text: str, tag: str, place: str) -> str:
    _, opened, rest = text.partition(f"<{tag}>")
    inner, closed, _ = rest.partition(f"</{tag}>")
    if opened and not closed:
        raise DataError(f"{place} has no </{tag}>, so the file is damaged. Get it again.")
    return inner


def _plain(text: str) -> str:
    """References to control characters vanish."""
    return REFERENCE.sub(lambda found: _character(found[0]), text).strip()
