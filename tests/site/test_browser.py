import json
import os
import shutil

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect, sync_playwright

LABELS = [
    "a|b",
    "<LI,LI>",
    "*x*",
    "{{x}}",
    "</script>",
    "C=0.1 [rbf]",
    "constructor",
    "日本語",
    "50%_&",
    "end\\",
]
TITLE = " ".join(LABELS)
MARKS = "svg .role-mark > :is(path, line, text)"


@pytest.fixture(scope="module")
def browser():
    found = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=found)


@pytest.fixture(scope="module")
def project(browser, new_sandbox):
    sandbox, classes = new_sandbox(), np.arange(240) % len(LABELS)
    noise = np.random.default_rng(0).normal(size=240)
    sandbox.write("t.csv", pd.DataFrame({"<b>": classes + noise, "label": np.array(LABELS)[classes]}))
    models = [
        {"label": label, "KNeighborsClassifier": {"n_neighbors": k + 1}} for k, label in enumerate(LABELS)
    ]
    experiment = {
        "title": TITLE,
        "data": "t.csv",
        "split": {"folds": 2},
        "sizes": [20, 100, "all"],
        "metrics": "accuracy",
        "models": {f"m{k}": model for k, model in enumerate(models)},
        "report": [{"confusion": {"title": TITLE, "best": "model"}}, "curve"],
    }
    sandbox.build(json.dumps(experiment))
    return sandbox.root


@pytest.fixture(scope="module")
def sites(project, build_site, serve):
    """Each builder's site, served under a sub-path, and one opened as a folder."""
    folders = {builder: build_site(project, builder) for builder in ["mkdocs", "zensical"]}
    address = serve(project)
    served = {builder: f"{address}/{folder.name}/" for builder, folder in folders.items()}
    return served | {"file": f"{folders['mkdocs'].as_uri()}/"}


@pytest.fixture
def visit(browser, sites):
    """Opens a page. Whatever else a test checks, no script may fail and no request may leave the site."""
    contexts, problems = [], []

    def visit(name, site="mkdocs", **options):
        def guard(route):
            if route.request.url.startswith(sites[site]):
                return route.continue_()
            problems.append(route.request.url)
            return route.abort()

        contexts.append(browser.new_context(**options))
        contexts[-1].route("**/*", guard)
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: problems.append(error))
        page.on("response", lambda r: r.status >= 400 and "/results/" in r.url and problems.append(r.url))
        page.goto(f"{sites[site]}results/{name}.html")
        return page

    yield visit
    for context in contexts:
        context.close()
    assert problems == []


def bring_to_life(page):
    page.evaluate("document.querySelectorAll('details').forEach(panel => panel.open = true)")
    charts = page.locator(".rg-chart").all()
    for chart in charts:
        chart.scroll_into_view_if_needed()
        expect(chart).to_contain_class("rg-live", timeout=30_000)
    return charts


@pytest.mark.parametrize(
    ("site", "name"),
    [("mkdocs", "x/per-class"), ("mkdocs", "x/training-size"), ("zensical", "x/index"), ("file", "x/index")],
)
def test_every_chart_draws_marks_and_every_label(visit, site, name):
    charts = bring_to_life(visit(name, site))
    assert charts
    for chart in charts:
        assert chart.locator(MARKS).count() > 0
        assert set(LABELS) <= set(chart.locator("svg text").all_text_contents())
        expect(chart.locator("img")).to_be_hidden()


@pytest.mark.parametrize("site", ["mkdocs", "zensical"])
def test_the_home_page_draws_the_headline(visit, site):
    page = visit("index", site)
    [chart] = bring_to_life(page)
    assert chart.locator(MARKS).count() > 0
    assert page.locator(".rg-card h2 a").first.text_content() == TITLE


@pytest.mark.parametrize("site", ["mkdocs", "zensical"])
def test_labels_come_through_in_headings_navigation_and_tables(visit, site):
    page = visit("x/per-class", site)
    assert page.title().startswith(TITLE)
    for place in ["h1", "h2", ".md-sidebar--primary a", ".md-sidebar--secondary a"]:
        assert any(text.strip().startswith(TITLE) for text in page.locator(place).all_text_contents()), place
    page.locator(".rg-pages").get_by_text("Methods").click()
    classes = page.get_by_label("Class counts").locator("tbody th")
    expect(classes).to_have_count(len(LABELS))
    assert {cell.strip() for cell in classes.all_text_contents()} == set(LABELS)


def test_tables_sort_by_mouse_and_keyboard(visit):
    table = visit("x/index").locator(".rg-table").first
    header = table.locator("thead th.n").first

    def scores():
        cells = table.locator("tbody th + td").all_text_contents()
        return [float(text.split()[0]) for text in cells]

    assert set(LABELS) <= set(table.locator("tbody th").all_text_contents())
    before = scores()
    header.locator("button").click()
    assert (scores(), header.get_attribute("aria-sort")) == (sorted(before, reverse=True), "descending")
    header.locator("button").press("Enter")
    assert scores() == sorted(before) != before
    header.locator("button").press("Space")
    assert (scores(), header.get_attribute("aria-sort")) == (before, None)
    table.get_by_role("button", name="Rank").first.dblclick()
    ranks = list(map(int, table.locator("tbody th:first-child").all_text_contents()))
    assert ranks == sorted(ranks, reverse=True)
    assert ranks[0] >= 10  # As text, it would come after 9.


def test_a_live_chart_has_tooltips_and_follows_the_colour_scheme(visit):
    inks = {}
    for scheme in ["light", "dark"]:
        page = visit("x/index", color_scheme=scheme)
        chart = bring_to_life(page)[0]
        fill = chart.locator("svg text").first.evaluate("text => getComputedStyle(text).fill")
        inks[scheme] = sum(map(int, fill[4:-1].split(",")))
    assert inks["dark"] > 384 > inks["light"]
    chart.locator("svg .mark-symbol.role-mark > path").first.hover(force=True)
    expect(page.locator("#vg-tooltip-element")).to_contain_text("0.")


def test_charts_show_without_javascript(visit):
    image = visit("x/index", java_script_enabled=False).locator(".rg-chart img").first
    image.scroll_into_view_if_needed()
    expect(image).to_be_visible()
    expect(image).to_have_js_property("naturalWidth", int(image.get_attribute("width")))
    assert image.get_attribute("alt")


@pytest.mark.parametrize("name", ["x/index", "x/methods"])
def test_a_phone_scrolls_tables_and_charts_but_not_the_page(visit, name):
    page = visit(name, viewport={"width": 390, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") <= 390


def test_print_opens_folded_panels(visit):
    page = visit("x/methods", java_script_enabled=False)
    folded = page.locator("details:not([open]) table").first
    expect(folded).to_be_hidden()
    page.emulate_media(media="print")
    assert folded.evaluate("table => table.checkVisibility()")


def test_the_ranking_chart_fits_a_phone(visit):
    page = visit("x/index", viewport={"width": 390, "height": 800})
    chart = page.locator(".rg-chart").first
    chart.scroll_into_view_if_needed()
    plot = chart.locator(".vega-embed svg")
    expect(plot).to_be_visible()
    assert plot.bounding_box()["width"] < int(chart.locator("img").get_attribute("width")) - 150
