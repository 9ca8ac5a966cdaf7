import csv
import shutil
import subprocess

import pypdfium2
import pytest

from reportgen.errors import UserError
from reportgen.project import Project
from reportgen.site.pages import Writer
from reportgen.site.templates import Templates
from reportgen.views.kit.parts import Cell, Markdown, Panel, Paragraph, Section, Table, score_cell

LABELS = [
    "a|b",
    "<LI,LI>",
    "*x*",
    "{{x}}",
    "</script>",
    "[rbf] C=0.1",
    "50%_&",
    "#$~^\\",
    "a--b",
    '"q"',
    "−1 ± 2",
]


@pytest.fixture
def write(tmp_path):
    def write(*parts):
        writer = Writer(tmp_path, tmp_path, Templates(Project(tmp_path)))
        return writer.section(Section("Heading", "Summary", list(parts)))

    return write


def override(root, name, text):
    (root / "site_templates").mkdir(exist_ok=True)
    (root / "site_templates" / name).write_text(text)


def test_the_csv_file_has_exact_numbers_and_no_formulas(write, tmp_path):
    rows = [
        [Cell("=1+1"), score_cell(1 / 3, 1 / 7, mark="best")],
        [Cell("-1"), Cell("−0.500", -0.5)],
        [Cell("all", 2**31), Cell("–", reason="failed")],
    ]
    write(Table("Ranks", "", ["Model", "MCC"], rows, groups=["", "Wine"]))
    with (tmp_path / "ranks.csv").open(encoding="utf-8-sig", newline="") as file:
        assert list(csv.reader(file)) == [
            ["Model", "Wine: MCC", "Wine: MCC (standard deviation)"],
            ["'=1+1", repr(1 / 3), repr(1 / 7)],
            ["-1", "-0.5", ""],
            ["all", "", ""],
        ]


def test_tables_with_the_same_title_keep_their_own_files(write, tmp_path):
    write(*(Table(title, "", ["Name"], [[Cell(str(n))]]) for n, title in enumerate(["Model", "model"] * 2)))
    assert len({file.read_bytes() for file in tmp_path.glob("*.csv")}) == 4


def test_the_latex_file_compiles_and_prints_every_label(write, tmp_path):
    if not shutil.which("pdflatex"):
        pytest.skip("pdflatex is not installed")
    rows = [
        [Cell(label), Cell("0.5", 0.5, "[0.4, 0.6]", "best"), Cell(label, mark="tie")] for label in LABELS
    ]
    write(Table("Ranks", " ".join(LABELS), LABELS[:3], rows, groups=["", "50%_&", "50%_&"]))
    (tmp_path / "paper.tex").write_text(
        r"\documentclass{article}\usepackage{booktabs}\begin{document}\input{ranks}\end{document}"
    )
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "paper.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout
    printed = pypdfium2.PdfDocument(tmp_path / "paper.pdf")[0].get_textpage().get_text_range()
    assert [label for label in [*LABELS[:6], "a--b", '"q"'] if printed.count(label) < 3] == []


def test_a_long_latex_table_is_cut_and_loses_no_row(write, tmp_path):
    write(Table("Ranks", "", ["Name"], [[Cell(f"row{n}")] for n in range(70)]))
    latex = (tmp_path / "ranks.tex").read_text()
    assert (latex.count("row"), latex.count(r"\begin{table}"), latex.count("(continued)")) == (70, 3, 2)


def test_only_the_authors_markdown_is_markup(write):
    page = write(Markdown("*mine* <br>"), Panel("<i>", [Paragraph("*theirs* <hr>")], folded=True))
    assert "*mine* <br>" in page
    assert not any(markup in page for markup in ["*theirs*", "<hr>", "<i>"])


def test_a_projects_template_wins_and_its_values_are_escaped_too(write, tmp_path):
    assert "Mine" not in write(Paragraph("*"))
    override(tmp_path, "paragraph.md", "Mine: {{ text }}")
    assert "Mine: &#42;" in write(Paragraph("*"))


@pytest.mark.parametrize("mistake", ["{% if %}", "{{ txet }}", "{{ 1 / 0 }}", "{% include 'absent.md' %}"])
def test_a_broken_template_is_named_with_its_line(write, tmp_path, mistake):
    override(tmp_path, "table.html", f"<table>\n{mistake}")
    with pytest.raises(UserError, match=r"table\.html:2: "):
        write(Table("Ranks", "", ["Model"], [[Cell("a")]]))
