import collections
import http.server
import threading

import pytest

from nickbio.datasets import _download


class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests[self.path] += 1
        answers = self.server.files.get(self.path, 404)
        # A list gives its answers in turn, and then the last for ever.
        answer = (answers.pop(0) if len(answers) > 1 else answers[0]) if isinstance(answers, list) else answers
        if callable(answer):
            return answer(self)
        self.send_response(answer if isinstance(answer, int) else 200)
        body = b"" if isinstance(answer, int) else answer
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        return self.wfile.write(body)

    def log_message(self, *args):
        pass


@pytest.fixture
def server(monkeypatch, tmp_path):
    """A server on loopback that stands in for every service, with an empty cache."""
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.files, server.requests = {}, collections.Counter()
        for service in _download._ADDRESSES:
            monkeypatch.setenv(f"NICKBIO_{service}_URL", f"http://127.0.0.1:{server.server_port}/{service.lower()}/")
        monkeypatch.setenv("NICKBIO_CACHE", str(tmp_path / "cache"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(_download, "FIRST_PAUSE_SECONDS", 0.001)
        thread = threading.Thread(target=server.serve_forever, args=(0.01,))
        thread.start()
        yield server
        server.shutdown()
        thread.join()
