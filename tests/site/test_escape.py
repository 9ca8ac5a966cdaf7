import re
import string

import lxml.html
import markdown
from hypothesis import given, settings
from hypothesis import strategies as st

from reportgen.site import escape

EXTENSIONS = ["attr_list", "md_in_html", "tables", "admonition", "pymdownx.superfences"]
labels = st.text(string.punctuation + "a1 \n日é", min_size=1).filter(str.strip)
quick = settings(derandomize=True, deadline=None, max_examples=150)


def shown(source):
    return lxml.html.fromstring(markdown.markdown(source, extensions=EXTENSIONS))


@quick
@given(labels | st.sampled_from(["1. first", "12.", "a 1. b", "<http://x.org>", "&amp;"]))
def test_markdown_shows_any_text_unchanged(label):
    for pattern, tag in [("{}", "p"), ("## {} {{ #anchor }}", "h2")]:
        element = shown(pattern.format(escape.markdown(label)))
        assert (element.tag, len(element), element.text) == (tag, 0, " ".join(label.split()))


def test_a_note_sets_keys_as_code_but_not_quoted_names():
    note = shown(escape.with_keys("“a `b`” is *odd*. Use `one_vs_rest`."))
    assert (note.text, [code.text for code in note]) == ("“a `b`” is *odd*. Use ", ["one_vs_rest"])


def test_nothing_in_code_closes_its_block():
    code = "a: |\n```\n````\n<b>x</b>"
    assert shown(escape.fenced(code, "yaml")).text_content().strip() == code


@quick
@given(st.lists(labels | st.sampled_from(["Model", "model", "日本語", "中文", "scores", ""])))
def test_slugs_are_safe_and_unique(titles):
    slugs = list(map(escape.Slugs("scores"), titles))
    assert len({"scores", *slugs}) == len(titles) + 1
    assert all(re.fullmatch("[a-z0-9][a-z0-9-]*", slug) for slug in slugs)


def test_a_slug_does_not_move_when_other_titles_come():
    alone, crowded = escape.Slugs(), escape.Slugs()
    crowded("中文")
    assert [alone("日本語"), alone("Été, 2024")] == [crowded("日本語"), "ete-2024"]


def test_folders_keep_plain_names_and_part_all_others():
    names = ["my-study", "my study", "my.study", "my#study", "日本語", "中文", "index.md"]
    folders = [escape.folder_name(name) for name in names]
    assert folders[0] == "my-study"
    assert len(set(folders)) == len(names)
    assert all(re.fullmatch("[a-z0-9][a-z0-9-]*", folder) for folder in folders)
