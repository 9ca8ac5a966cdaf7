import hashlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from reportgen import limits
from reportgen.data.files.locate import checksum, fetch
from reportgen.errors import DataError

CONTENT = b"x,label\n1,a\n2,b\n"
SHA256 = hashlib.sha256(CONTENT).hexdigest()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(404 if "gone" in self.path else 200)
        self.send_header("Content-Length", str(len(CONTENT)))
        self.end_headers()
        self.wfile.write(
            CONTENT[:5] if "torn" in self.path else CONTENT.swapcase() if "other" in self.path else CONTENT
        )

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def address():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield f"http://user:SECRET@127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture
def get(define, tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    return lambda path, **download: fetch(
        define(path, download=download).sources["x"], tmp_path, lambda *_: None
    )


@pytest.mark.parametrize(("path", "file"), [("data/t.csv", "data/t.csv"), ("data/t.zip/inner", "data/t.zip")])
def test_a_file_is_downloaded_once(get, address, tmp_path, path, file):
    assert [get(path, url=f"{address}/t", sha256=SHA256) for _ in range(2)] == [1, 0]
    assert (tmp_path / file).read_bytes() == CONTENT


@pytest.mark.parametrize(("name", "cause"), [("torn", "Error"), ("other", "SHA-256"), ("gone", "404")])
def test_a_failed_download_leaves_no_file_and_tells_no_secret(get, address, tmp_path, name, cause):
    with pytest.raises(DataError, match=rf"t\.csv.*{cause}") as caught:
        get("data/t.csv", url=f"{address}/{name}?token=SECRET", sha256=SHA256)
    assert "SECRET" not in str(caught.value)
    assert not list((tmp_path / "data").iterdir())


def test_a_download_stops_at_the_file_limit(get, address, monkeypatch):
    monkeypatch.setattr(limits, "FILE_BYTES", 10)
    with pytest.raises(DataError, match="over the limit"):
        get("t.csv", url=f"{address}/t", sha256=SHA256)


def test_a_file_that_differs_is_never_overwritten(get, put, address, tmp_path):
    with pytest.raises(DataError, match="left as it is"):
        get(put("t.csv", "mine"), url=f"{address}/t", sha256=SHA256)
    assert (tmp_path / "t.csv").read_text() == "mine"


def test_a_registry_says_which_files_make_the_corpus(define, read, put, address, tmp_path):
    lines = [f"{name} sha256:{SHA256} {address}/t\n" for name in ("a/1.txt", "'b/2 too.txt'")]
    download = {"registry": put("files.txt", "# two files\n" + "".join(lines))}
    source, steps = define("texts", download=download).sources["x"], []
    put("texts/a/1.txt", CONTENT)
    assert checksum(source, tmp_path) is None
    assert (fetch(source, tmp_path, lambda *step: steps.append(step)), steps) == (1, [(1, 1)])
    complete = checksum(source, tmp_path)
    put("texts/a/notes.txt", "not listed")
    assert complete and checksum(source, tmp_path) == complete
    assert read("texts", download=download).frame["file"].tolist() == ["a/1.txt", "b/2 too.txt"]


def test_the_registry_of_a_zip_lists_the_zip(get, put, address, tmp_path):
    get("data/t.zip/inner", registry=put("files.txt", f"t.zip {SHA256} {address}/t"))
    assert (tmp_path / "data/t.zip").read_bytes() == CONTENT


@pytest.mark.parametrize("name", ["../out.txt", "a/../../out.txt", "..\\out.txt", "{folder}/out.txt"])
def test_a_registry_cannot_write_outside_its_folder(get, put, address, tmp_path, name):
    with pytest.raises(DataError, match=r"line 1.*leads out"):
        get("texts", registry=put("files.txt", f"{name.format(folder=tmp_path)} {SHA256} {address}/t"))
    assert not (tmp_path / "out.txt").exists()
