import io
import zipfile
from xml.sax.saxutils import escape

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reportgen.data.files.cache import parsed
from reportgen.data.files.locate import checksum, paths
from reportgen.data.formats import reuters, tei
from reportgen.errors import DataError

TEXTS = {"verse/b.txt": "red roses", "prose/deep/c": "a long tale", "prose/a.txt": "café life"}
LITTER = {"verse/.DS_Store": b"\0\1", "prose/Thumbs.db": b"\0\1", "__MACOSX/verse/._b.txt": b"\0\1"}
P5 = """<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader><title>SECRET</title>
<keywords><term>Sermons,
  SECRET.</term><term>Atheism</term></keywords></teiHeader>
<text><group><text><l>Con<g ref="char:EOLhyphen"/>feſ<hi>sion</hi></l><l>of <gap><desc>lost</desc></gap>
<!-- SECRET -->sins</l></text></group></text></TEI>"""
TCP = """<!DOCTYPE ETS SYSTEM "absent.dtd"><ETS><HEADER><TITLE>SECRET</TITLE>
<KEYWORDS><TERM>Sermons, SECRET.</TERM><TERM>Atheism</TERM></KEYWORDS></HEADER>
<EEBO><IDG>SECRET</IDG><TEXT><P>Con∣
<PB/>feſsion</P><P>of sins</P></TEXT></EEBO></ETS>"""


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return content.getvalue()


def pdf(words):
    """One landscape page, whose lower left quarter is black."""
    stream = f"0 0 200 100 re f BT /F 12 Tf 220 150 Td ({words}) Tj ET"
    font = "<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 400 200]/Contents 4 0 R/Resources{font}>>",
        f"<</Length {len(stream)}>>stream\n{stream}\nendstream",
    ]
    body = "".join(f"{number} 0 obj\n{text}\nendobj\n" for number, text in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R>>\n%%EOF"


@pytest.fixture
def folder(put):
    for name, text in (TEXTS | LITTER).items():
        put(f"texts/{name}", text)
    put("texts.zip", zipped({f"texts/{name}": text for name, text in (TEXTS | LITTER).items()}))
    return "texts"


@pytest.mark.parametrize("path", ["texts", "texts.zip", "texts.zip/texts"])
def test_documents_come_in_path_order_with_their_folders_as_labels(read, folder, path):
    dataset = read(path)
    assert dataset.frame["text"].tolist() == ["café life", "a long tale", "red roses"]
    assert dataset.truth.tolist() == ["prose", "prose", "verse"]
    assert [column.name for column in dataset.columns if not column.left_out] == ["text"]


def test_a_loose_file_is_counted_as_unlabelled(read, put, folder):
    put("texts/licence.docx", b"PK\3\4\0\0")
    assert read(folder).left_out == {"no label": 1}


def test_metadata_selects_documents_and_adds_columns(read, put, folder):
    metadata = put("m.csv", "File,label,year\nverse\\b.txt,old,1600\n./prose/a.txt,new,1900\n")
    dataset = read(folder, metadata=metadata)
    assert dataset.frame[["text", "year"]].to_numpy().tolist() == [["café life", 1900], ["red roses", 1600]]
    assert dataset.truth.tolist() == ["new", "old"]
    assert "does not list them: 1" in dataset.notes[0]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("b.txt,x", "'b.txt'.*row 2.*Did you mean 'verse/b.txt'"),
        ("verse/b.txt,x\nverse/b.txt,y", "again in row 3"),
    ],
)
def test_metadata_must_name_each_file_once(read, put, folder, rows, message):
    with pytest.raises(DataError, match=message) as caught:
        read(folder, metadata=put("m.csv", f"file,label\n{rows}\n"))
    assert caught.value.key == ("data", "x", "metadata")


@pytest.mark.parametrize(
    ("name", "content"),
    [("x.pdf", "%PDF-1.4 torn"), ("x.xml", "<TEI><text>"), ("x.xml", "<a/>"), ("x.png", bytes(range(256)))],
)
def test_a_document_that_cannot_be_read_is_named(read, put, folder, name, content):
    put(f"texts/verse/{name}", content)
    with pytest.raises(DataError, match=f"verse/{name}"):
        read(folder)


def test_an_archive_with_paths_that_lead_out_is_refused(read, put):
    with pytest.raises(DataError, match="leads out"):
        read(put("t.zip", zipped({"a/b.txt": "x", "../c.txt": "y"})))


def test_a_pdf_gives_its_text_and_a_grey_first_page(read, put):
    put("pdfs/a/x.pdf", pdf("Hello there"))
    for _ in ("parsed", "cached"):
        text, page = read("pdfs").frame.loc[0, ["text", "page"]]
        assert (text, page.shape, page.dtype) == ("Hello there", (186, 372), np.uint8)
        assert (page[100:, :180].max(), page[100:, 190:].min()) == (0, 255)


def test_a_pdf_without_text_is_named_unless_no_feature_needs_it(read, put):
    put("pdfs/a/x.pdf", pdf("Hello"))
    put("pdfs/a/scan.pdf", pdf(""))
    with pytest.raises(DataError, match=r"a/scan\.pdf.*require"):
        read("pdfs")
    assert read("pdfs", require="text").left_out == {"no text": 1}
    assert len(read("pdfs", top={"features": {"f": {"column": "page", "steps": "PageGrid"}}}).frame) == 2


@pytest.mark.parametrize(("xml", "markup"), [(P5, "text group text l g hi l gap desc"), (TCP, "TEXT P PB P")])
def test_neither_the_header_nor_the_file_name_reaches_text_or_markup(read, put, xml, markup):
    put("tei/SECRET.xml", xml)
    dataset = read("tei", target="subjects", tasks={"one_vs_rest": "Atheism"})
    assert dataset.frame.loc[0, ["text", "markup"]].tolist() == ["Confession of sins", markup]
    assert dataset.truth[0] == ("Sermons, SECRET.", "Atheism")
    assert [column.name for column in dataset.columns if not column.left_out] == ["text"]


def test_entities_are_neither_expanded_nor_fetched(put, tmp_path):
    outside = (tmp_path / put("outside.txt", "SECRET")).as_uri()
    entities = f'<!ENTITY a "SECRET"><!ENTITY b SYSTEM "{outside}">'
    xml = f"<!DOCTYPE TEI [{entities}]><TEI><text>x &a;&b;y</text></TEI>"
    assert tei.parse(xml.encode(), "t.xml")["text"] == "x y"


def test_a_document_is_parsed_once_and_a_damaged_cache_is_rebuilt(tmp_path):
    calls = []

    def parse(content, name):
        calls.append(name)
        return content.decode()

    assert [parsed(parse, b"words", name, tmp_path) for name in "ab"] == ["words"] * 2
    [entry] = tmp_path.iterdir()
    entry.write_bytes(entry.read_bytes().replace(b"words", b"wards"))
    assert [parsed(parse, b"words", name, tmp_path) for name in "cd"] == ["words"] * 2
    assert (parsed(parse, b"other", "e", tmp_path), calls) == ("other", ["a", "c", "e"])


def test_the_checksum_follows_content_and_names_but_not_line_ends_or_litter(define, put, folder, tmp_path):
    def current(path=folder):
        return checksum(define(path).sources["x"], tmp_path)

    assert current() == current("texts.zip/texts")
    assert paths(define("texts.zip/texts").sources["x"], tmp_path) == [tmp_path / "texts.zip"]
    seen = []
    for name, text in [("b.txt", "a\nb"), ("b.txt", "a\r\nb"), ("desktop.ini", "x"), ("b.txt", "a\nc")]:
        put(f"texts/verse/{name}", text)
        seen.append(current())
    (tmp_path / "texts/verse").rename(tmp_path / "texts/rhyme")
    assert seen[0] == seen[1] == seen[2] != seen[3] != current()
    (tmp_path / "empty").mkdir()
    assert current("absent") is current("empty") is None


WORDS = st.text("ab é<>&#3;\n", max_size=12).map(str.strip)


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(st.lists(st.tuples(WORDS, WORDS, st.lists(st.sampled_from(["earn", "money-fx"]))), max_size=3))
def test_reuters_stories_come_back_as_written(stories):
    sgml = ""
    for title, body, tags in stories:
        topics = "".join(f"<D>{tag}</D>" for tag in tags)
        text = f"<TITLE>{escape(title)}</TITLE>" + f"<BODY>{escape(body)} &#3;</BODY>" * bool(body)
        sgml += f'<REUTERS TOPICS="YES" LEWISSPLIT="TEST">\n<TOPICS>{topics}</TOPICS>'
        sgml += f"<PLACES><D>usa</D></PLACES><TEXT>&#2;{text}</TEXT></REUTERS>\n"
    assert reuters.parse(sgml.encode("latin-1"), "r.sgm") == [[*story, "YES", "TEST"] for story in stories]


def test_a_reuters_file_cut_short_is_named(read, put):
    with pytest.raises(DataError, match=r"Story 2 of r\.sgm"):
        read(put("r.sgm", "<REUTERS ></REUTERS><REUTERS ><TEXT>"))
