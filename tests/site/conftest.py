import subprocess
import sys
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from jinja2 import Template

from reportgen.site.templates import PACKAGED


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def serve():
    """Serves a folder on loopback, and gives its address."""
    servers = []

    def serve(folder):
        servers.append(ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietHandler, directory=folder)))
        threading.Thread(target=servers[-1].serve_forever, args=[0.05], daemon=True).start()
        return f"http://127.0.0.1:{servers[-1].server_port}"

    yield serve
    for server in servers:
        server.shutdown()
        server.server_close()


@pytest.fixture(scope="session")
def build_site():
    """Builds a rendered project with the configuration that `init` writes, and gives the site's folder."""

    def build_site(root, builder="mkdocs"):
        config = Template((PACKAGED / "project" / "mkdocs.yml").read_text(encoding="utf-8"))
        (root / "mkdocs.yml").write_text(config.render(name="Tom's <site>: 1"), encoding="utf-8")
        (root / "docs" / "index.md").write_text("# Home\n\n[Results](results/index.md)\n")
        command = [sys.executable, "-m", builder, "build", "--strict"]
        done = subprocess.run(command, cwd=root, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return (root / "site").rename(root / f"{builder}-site")

    return build_site
