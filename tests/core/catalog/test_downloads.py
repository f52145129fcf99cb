import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest

from core.progress import quietly


@pytest.fixture
def server(photo, monkeypatch):
    pictures, asked = {f"/{name}": photo(f"served/{name}").read_bytes() for name in ("a.png", "b.png")}, []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            location = {"/moved": "/b.png", "/to-disk": "file:///b.png", "/loop": "/loop"}.get(self.path)
            self.send_response(302 if location else 404 if self.path == "/gone.jpg" else 200)
            self.send_header("Location", location or "")
            self.end_headers()
            with suppress(OSError):
                while self.path in ("/endless.jpg", "/dripping.jpg"):
                    self.wfile.write(b"x" * (100_000 if self.path == "/endless.jpg" else 1))
                    time.sleep(0.005)
                self.wfile.write(pictures.get(self.path, b"<html>Sign in</html>"))

        def log_message(self, *_):
            pass

    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as running:
        Thread(target=running.serve_forever, args=[0.01]).start()
        yield f"http://127.0.0.1:{running.server_port}", asked
        running.shutdown()


def test_missing_images_are_downloaded_on_request_within_bounds(project, bring_in, server, tmp_path, monkeypatch):
    monkeypatch.setattr("core.catalog.downloads.MAX_MEGABYTES", 0.2)
    monkeypatch.setattr("core.catalog.downloads.MAX_SECONDS", 2)
    base, asked = server
    names = ("a.png", "moved", "gone.jpg", "page.jpg", "endless.jpg", "dripping.jpg", "loop", "to-disk")
    rows = [f"S{number},{base}/{name}" for number, name in enumerate(names)]
    (listed := tmp_path / "list.csv").write_text("\n".join(["sku,image", *rows]))
    job = bring_in(listed)
    assert (asked, job.download_question) == ([], f"Download 8 missing photos from {base[7:]}?")
    job.download(quietly)
    assert [entry.sku for entry in project.entries()] == ["S0", "S1"]
    assert sorted(path.name for path in (project.folder / "photos").rglob("*.*")) == ["a.png", "moved.jpg"]
    causes = ("answered 404", "is not a picture", "larger than 0.2 MB", "longer than 2 seconds", *["could not be"] * 2)
    assert all(cause in problem for cause, problem in zip(causes, job.outcome.problems, strict=True))
    assert [product.label for product in bring_in(listed).online] == [f"S{number}" for number in range(2, 8)]
