import shutil
from pathlib import Path

import pytest

from reportgen.errors import UserError
from reportgen.project import Project
from reportgen.site.publish import generating


@pytest.fixture
def pages(tmp_path):
    return Project(tmp_path).pages


def generate(pages, **files):
    with generating(Project(pages.parent.parent), pages) as stage:
        for name, text in files.items():
            (stage / name).write_text(text)


def content(pages):
    return {file.name: file.read_text() for file in pages.glob("[!.]*")}


def test_unchanged_files_are_untouched_and_stale_ones_go(pages):
    generate(pages, same="1", changed="2", stale="3")
    before = (pages / "same").stat()
    generate(pages, same="1", changed="4", new="5")
    after = (pages / "same").stat()
    assert content(pages) == {"same": "1", "changed": "4", "new": "5"}
    assert (after.st_ino, after.st_mtime_ns) == (before.st_ino, before.st_mtime_ns)


def test_a_hand_written_file_outlives_all_generated_ones_and_the_cache(pages, tmp_path):
    generate(pages, page="1", edited="2")
    (pages / "mine").write_text("by hand")
    (pages / "edited").write_text("by hand too")
    shutil.rmtree(tmp_path / ".cache")
    generate(pages)
    assert content(pages) == {"mine": "by hand", "edited": "by hand too"}


def test_an_emptied_folder_goes(pages):
    generate(pages, page="1")
    generate(pages)
    assert not pages.exists()


@pytest.mark.parametrize("generated_before", [{}, {"page": "1"}])
def test_a_hand_written_file_in_the_way_is_named_and_nothing_changes(pages, generated_before):
    generate(pages, other="old", **generated_before)
    (pages / "page").write_text("by hand")
    with pytest.raises(UserError, match="page was written or edited by hand"):
        generate(pages, other="new", page="2")
    assert content(pages) == {"other": "old", "page": "by hand"}


def test_a_failure_while_writing_leaves_the_old_pages(pages, tmp_path):
    generate(pages, page="1")
    with pytest.raises(ZeroDivisionError), generating(Project(tmp_path), pages) as stage:
        (stage / "page").write_text("2")
        1 / 0  # noqa: B018
    assert content(pages) == {"page": "1"}


def test_a_damaged_record_is_rebuilt_from_equal_files(pages):
    generate(pages, page="1")
    (pages / ".generated.json").write_text("[[")
    generate(pages, page="1")
    generate(pages, page="2")
    assert content(pages) == {"page": "2"}


@pytest.mark.parametrize("moves", range(5))
def test_the_run_after_a_kill_ends_like_a_clean_one(pages, monkeypatch, moves):
    generate(pages, a="1", b="1", stale="1")
    (pages / "mine").write_text("by hand")
    replace, allowed = Path.replace, iter(range(moves))

    def dying(source, target):
        if next(allowed, None) is None:
            raise KeyboardInterrupt
        return replace(source, target)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Path, "replace", dying)
        generate(pages, a="2", b="2", passing="2")
    generate(pages, a="3", b="3")
    assert content(pages) == {"a": "3", "b": "3", "mine": "by hand"}
    assert [file.name for file in pages.glob(".*")] == [".generated.json"]
