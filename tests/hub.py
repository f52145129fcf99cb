"""A local stand-in for the Hugging Face Hub, serving one folder as a model."""

import hashlib
import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from huggingface_hub import constants, hf_api


@contextmanager
def serving(folder, monkeypatch):
    """Yields the list of (file, first byte) that have been asked for."""
    asked = []
    files = {path.relative_to(folder).as_posix(): path for path in folder.rglob("*") if path.is_file()}
    listed = [
        {
            "rfilename": name,
            "size": path.stat().st_size,
            "lfs": {
                "size": path.stat().st_size,
                "sha256": hashlib.sha256(path.read_bytes()).hexdigest(),
                "pointerSize": 1,
            },
        }
        for name, path in files.items()
    ]

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            start = int(self.headers.get("Range", "bytes=0-").removeprefix("bytes=").partition("-")[0])
            if self.path.startswith("/api/models/"):
                body = json.dumps(
                    {"id": "shop/tiny", "sha": "a" * 40, "cardData": {"license": "openrail++"}, "siblings": listed}
                ).encode()
            else:
                asked.append((name := self.path.partition("a" * 40 + "/")[2], start))
                body = files[name].read_bytes()[start:]
            self.send_response(206 if start else 200)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        address = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setattr(hf_api.api, "endpoint", address)
        monkeypatch.setattr(
            constants, "HUGGINGFACE_CO_URL_TEMPLATE", address + "/{repo_id}/resolve/{revision}/{filename}"
        )
        monkeypatch.setattr(constants, "DOWNLOAD_CHUNK_SIZE", 4096)
        threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.02}).start()
        try:
            yield asked
        finally:
            server.shutdown()
