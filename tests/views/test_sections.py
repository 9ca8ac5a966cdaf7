import json
import random
from xml.etree import ElementTree

import altair as alt
import jsonschema
import pandas as pd
import pytest
import vl_convert
from pytest import approx

from reportgen.spec.rules import view_mistakes
from reportgen.spec.views import VIEWS, parse_view
from reportgen.views.sections import headline

AWKWARD = [
    "a|b",
    "<LI,LI>",
    "{{x}}",
    "</script>",
    "C=0.1 [rbf]",
    "constructor",
    "if",
    "日本語",
    "end\\",
    '"q"',
]
SMALL = "data: blobs.csv\nmodels: GaussianNB\nsplit: {folds: 2}\n"


def texts(figure):
    svg = ElementTree.fromstring(vl_convert.vegalite_to_svg(json.dumps(figure.spec, allow_nan=False)))
    return ["".join(node.itertext()) for node in svg.iter("{http://www.w3.org/2000/svg}text")]


def test_the_ranking_comes_first_and_its_table_and_chart_agree(genres):
    pages, means = (
        genres.pages(),
        genres.scores("accuracy", size=0).groupby(["features", "model"]).value.mean(),
    )
    expected = sorted(means.dropna(), reverse=True)
    assert (pages.parts[0].title, pages.parts[0].page) == ("Ranking", "Summary")
    assert list(pages.frame()["Accuracy"].dropna()) == approx(expected)
    assert list(pages.points()["mean"]) == approx(expected, abs=1e-5)
    assert list(pages.points()["open"]) == list(
        pages.frame("text")["Could be the best"][: len(expected)] == "no"
    )
    assert list(pages.frame("reason")["Accuracy"])[-2:] == ["failed"] * 2
    assert headline(genres.report).spec == pages.figures[0].spec


def test_the_automatic_views_follow_the_axes_that_vary(study, genres, tags):
    def pages(experiment):
        return {section.page for section in experiment.pages().parts}

    assert pages(study(SMALL)) == {"Summary", "Per class", "Comparison"}
    assert pages(genres) == {"Summary", "Per class", "Training size", "Comparison"}
    assert pages(tags) == {"Summary", "Per class", "Training size", "Data", "Comparison"}


def test_the_headline_is_the_view_that_asks_or_a_lone_models_curve(study):
    curve = SMALL + "sizes: [6, 12, all]\n"
    assert headline(study(curve).report).title == "Accuracy by training size"
    assert headline(study(curve + "report: [confusion: {headline: true}]").report).title == "Confusion matrix"


def test_a_ranking_stands_once(study):
    scores = pd.DataFrame({"data": ["a", "b"], "svm": [0.5, 0.9], "nb": [0.4, 0.1]})
    assert len(study("{scores: figures.csv, report: []}", figures=scores).pages().tables) == 1


def test_text_goes_with_the_next_view_or_else_the_last(study):
    report = "report: [text: a, confusion, text: {text: b, page: Methods}, text: c, compare, text: d]"
    sections = study(SMALL + report).pages().parts
    assert [section.page for section in sections if not section.title] == [
        "Per class", "Methods", "Comparison", "Comparison",
    ]  # fmt: skip


def test_a_model_keeps_its_colour_whatever_a_view_leaves_out(clouds):
    ranked = clouds.pages().points().set_index("label").colour
    curve = clouds.draw("curve: {x: dimensions, where: {model: [tuned, knn]}}").figures[0].spec
    assert curve["layer"][0]["encoding"]["color"]["scale"]["range"] == list(ranked[["tuned", "knn"]])
    assert ranked.is_unique


def test_awkward_labels_come_through_every_chart(study):
    models = {
        name: {"steps": "GaussianNB", "sweep": {"var_smoothing": [0.1]}} for name in ("constructor", "end\\")
    }
    report = ["per_class", {"confusion": {"best": "model"}}, "projection", "roc", "curve"]
    file = {
        "data": "blobs.csv",
        "models": models,
        "split": {"folds": 2},
        "sizes": [20, "all"],
        "report": report,
    }
    for figure in study(json.dumps(file), classes=AWKWARD, each=6).pages().figures:
        shown = {text.removesuffix(" (6)").partition(" (AUC")[0] for text in texts(figure)}
        of_classes = any(word in figure.title for word in ("class", "Confusion", "components"))
        assert shown >= set(AWKWARD if of_classes else models), figure.title


def test_every_kind_of_chart_is_valid_vega_lite_and_draws(clouds, tags):
    views = ["projection", "tuning: {where: {dimensions: 2, model: knn}}", "compare: {show: diagram}"]
    figures = [figure for view in views for figure in clouds.draw(view).figures]
    views = [f"{name}: {{where: {{task: x 1:1, size: 20}}}}" for name in ("roc", "per_class", "confusion")]
    figures += [headline(tags.report), *(tags.draw(view).figures[0] for view in ["curve", *views])]
    validator = jsonschema.Draft7Validator(alt.vegalite.load_schema())
    assert len(figures) == 9
    for figure in figures:
        assert validator.is_valid(figure.spec | {"datasets": {}}), figure.title
        assert texts(figure) and figure.caption and figure.alt


def random_entry(draw, levels):
    name = draw.choice(["table"] * 4 + ["curve"] * 3 + sorted(set(VIEWS) - {"text"}))
    keys = {"table": ["rows", "columns", "gap"], "curve": ["x", "lines"]}.get(name, [])
    view = {}
    for axis, values in levels.items():
        key = draw.choice([*keys, "average", "where", "where", ""])
        if key == "where":
            view.setdefault(key, {})[axis] = draw.sample(values, draw.choice([1, 1, len(values)]))
        elif key:
            view[key] = axis if key in ("x", "gap") else [*view.get(key, []), axis]
    if draw.random() < 0.3:
        view["best"] = draw.sample(["features", "model"], draw.randint(1, 2))
    if name == "table" and draw.random() < 0.2:
        view["summary"] = ["mean", "deviation", "worst"]
    return {name: view}


LEVELS = {
    "genres": {"features": ["left", "right"], "model": ["nb", "bad", "baseline"], "size": ["6", "all"]},
    "clouds": {
        "data": ["gaussian"],
        "dimensions": ["2", "10"],
        "replicate": ["1", "2"],
        "model": ["knn", "nb"],
    },
    "tags": {"task": ["x", "y"], "negatives_per_positive": ["1"], "model": ["nb"], "size": ["6", "largest"]},
}


@pytest.mark.parametrize("name", LEVELS)
def test_any_view_that_passes_the_rules_gives_sound_parts(request, name):
    study, draw, passed = request.getfixturevalue(name), random.Random(name), 0
    while passed < 20:
        entry = random_entry(draw, LEVELS[name])
        if view_mistakes(study.report.experiment.model_copy(update={"report": [parse_view(entry)]})):
            continue
        drawn, passed = study.draw(entry), passed + 1
        for table in drawn.tables:
            assert (
                {len(row) for row in table.rows} == {len(table.header)} == {len(table.groups or table.header)}
            )
            assert all("nan" not in cell.text + cell.detail for row in table.rows for cell in row), entry
            assert "±" in table.caption or all("±" not in c.detail for row in table.rows for c in row), entry
        assert all(json.dumps(figure.spec, allow_nan=False) for figure in drawn.figures)
