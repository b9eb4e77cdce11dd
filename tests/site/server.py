"""Serve the built site on this machine, under a sub-path as GitHub Pages would."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from tempfile import TemporaryDirectory


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, format: str, *arguments: object) -> None:
        pass


class Server(ThreadingHTTPServer):
    # A browser opens six connections at once, and one that finds the queue full waits a second.
    request_queue_size = 64


@contextmanager
def serving(site: Path) -> Iterator[str]:
    """Yield the address of `site`."""
    if not (site / "index.html").exists():
        raise FileNotFoundError(f"{site} holds no site. Build it first: make book")
    with TemporaryDirectory() as served:
        Path(served, "a-book").symlink_to(site)
        with Server(("127.0.0.1", 0), partial(QuietHandler, directory=served)) as server:
            threading.Thread(target=server.serve_forever, daemon=True).start()
            try:
                yield f"http://127.0.0.1:{server.server_port}/a-book/"
            finally:
                server.shutdown()
