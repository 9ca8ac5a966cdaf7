"""What vl-convert makes: each chart as an SVG, and the script that brings charts to life."""

import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING
from xml.etree import ElementTree

import vl_convert

from reportgen.files import digest, write_if_changed

if TYPE_CHECKING:  # The home page of an idle build needs the bundle, and no view.
    from reportgen.views.kit.parts import Figure

_VERSION = vars(vl_convert)["__version__"]
# Vega's own errors are only logged, and leave every group of marks without a child.
_MARK = re.compile(r'<g class="mark-(?!group)\w+ role-mark[^>]*[^/]><(?!/)')


def write_chart(figure: "Figure", target: Path, cache: Path) -> tuple[int, int]:
    """Write `target` as .svg and .js, and return the width and height."""
    spec = json.dumps(figure.spec, allow_nan=False, separators=(",", ":"))
    svg = _cached(cache, spec, lambda: _draw(figure.title, spec))
    target.with_suffix(".svg").write_bytes(svg)
    # A page on file:// may load a script, but may not fetch JSON.
    target.with_suffix(".js").write_bytes(f"document.currentScript.spec = {spec};\n".encode())
    root = ElementTree.fromstring(svg[: svg.index(b">") + 1] + b"</svg>")
    return round(float(root.attrib["width"])), round(float(root.attrib["height"]))


def vega_bundle(cache: Path) -> bytes:
    return _cached(cache, "bundle", vl_convert.javascript_bundle)  # type: ignore[arg-type]  # Its stub is wrong.


def _draw(title: str, spec: str) -> str:
    svg = vl_convert.vegalite_to_svg(spec, allowed_base_urls=[])
    if not _MARK.search(svg):
        raise RuntimeError(f"The chart {title!r} came out empty.")
    return svg


def _cached(cache: Path, key: str, make: Callable[[], str]) -> bytes:
    """An entry starts with the digest of the rest, so that a damaged one is made again."""
    path = cache / "charts" / digest(_VERSION, key.encode())
    checksum, _, content = (path.read_bytes() if path.is_file() else b"").partition(b"\n")
    if checksum != digest(content).encode():
        content = make().encode()
        write_if_changed(path, digest(content).encode() + b"\n" + content)
    return content
