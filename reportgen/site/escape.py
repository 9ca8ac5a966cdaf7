"""Users' text, made safe for each language of the site."""

import json
import re
import unicodedata
from html import escape

from reportgen.files import digest

# All ASCII punctuation but commas, and full stops that can't start a numbered list.
_PUNCTUATION = re.compile(r"[!-+\-/:-@\[-`{-~]|(?<=\d)\.(?= |$)")
_LATEX = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {character: f"{{{character}}}" for character in "[]*"}  # After \\ they would be read as options.
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "`": r"\textasciigrave{}",
        '"': r"\texttt{\char34}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "−": "$-$",
        "→": r"$\rightarrow$",
        "≤": r"$\leq$",
        "≥": r"$\geq$",
        "≈": r"$\approx$",
        "∞": r"$\infty$",
        "α": r"$\alpha$",
        "ρ": r"$\rho$",
        "²": r"\textsuperscript{2}",
        "κ": r"$\kappa$",
        "χ": r"$\chi$",
        "Δ": r"$\Delta$",
    }
)


def one_line(text: object) -> str:
    return " ".join(re.sub(r"[\x00-\x1f\x7f]", " ", str(text)).split())


def markdown(text: object) -> str:
    """Numeric entities, since backslashes and named entities both corrupt some labels."""
    return _PUNCTUATION.sub(lambda match: f"&#{ord(match[0])};", one_line(text))


def with_keys(text: str) -> str:
    """Like `markdown`, but a key or command in backticks is set as code, unless it is quoted."""
    return re.sub(r"(?<= )&#96;((?:[a-z ]|&#95;)+)&#96;(?![^“]*”)", r"<code>\1</code>", markdown(text))


def latex(text: object) -> str:
    return re.sub(r"([-',])(?=\1)", r"\1{}", one_line(text).translate(_LATEX))  # Pairs would be ligatures.


def html(text: object) -> str:
    return escape(one_line(text))


def yaml(text: object) -> str:
    """For titles in front matter and navigation, which the theme prints as HTML."""
    return json.dumps(html(text), ensure_ascii=False)


def fenced(code: str, language: str) -> str:
    """A Markdown code block that nothing in the code can close."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
    return f"{fence}{language}\n{code.rstrip()}\n{fence}"


def _words(text: str) -> str:
    plain = re.sub(r"[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text))
    return "-".join(re.findall(r"[a-z0-9]+", plain.lower()))[:70].rstrip("-")


def folder_name(name: str) -> str:
    """The name itself if it is safe in an address. It depends on no other name, and has no dot."""
    if re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]*", name):
        return name
    return f"{_words(name)}-{digest(name)[:8]}".lstrip("-")


class Slugs:
    """Names for files and anchors that differ even where the titles differ only in case or script."""

    def __init__(self, *reserved: str) -> None:
        self._taken = {"", *reserved}

    def __call__(self, *titles: str) -> str:
        slug = words = _words(" ".join(dict.fromkeys(titles)))
        while slug in self._taken:
            slug = f"{words}-{digest(titles, slug)[:8]}".lstrip("-")
        self._taken.add(slug)
        return slug
