import pytest
import vl_convert

from reportgen.site.svg import write_chart
from reportgen.views.kit.parts import Figure


def dots(*values):
    spec = {
        "data": {"values": [{"x": value} for value in values]},
        "mark": "point",
        "encoding": {"x": {"field": "x", "type": "quantitative"}},
    }
    return Figure("Dots", "", "", spec)


def test_a_chart_without_marks_is_refused(tmp_path):
    with pytest.raises(RuntimeError, match="'Dots' came out empty"):
        write_chart(dots(), tmp_path / "chart", tmp_path)


def test_a_chart_is_drawn_again_only_if_it_changed_or_its_cache_is_damaged(tmp_path, monkeypatch):
    drawn, draw = [], vl_convert.vegalite_to_svg
    monkeypatch.setattr(vl_convert, "vegalite_to_svg", lambda *a, **k: drawn.append(a) or draw(*a, **k))
    write_chart(dots(1), tmp_path / "first", tmp_path)
    write_chart(dots(1), tmp_path / "cached", tmp_path)
    assert len(drawn) == 1
    [entry] = (tmp_path / "charts").iterdir()
    entry.write_bytes(entry.read_bytes()[:-50])
    write_chart(dots(1), tmp_path / "mended", tmp_path)
    assert len({file.read_bytes() for file in tmp_path.glob("*.svg")}) == 1
    write_chart(dots(2), tmp_path / "other", tmp_path)
    assert len(drawn) == 3
