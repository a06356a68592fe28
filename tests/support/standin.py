"""A scripted upstream, for what OpenSearch cannot be made to do: logins, stalls, resets, Elasticsearch's manners."""

import contextlib
import gzip
import json
import re
import socket
import struct
import sys
import threading
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl

from tests.support.http import Response, call

_FRAMING = {"host", "connection", "content-length", "transfer-encoding"}


@dataclass
class Request:
    method: str
    target: str
    headers: Message
    body: bytes
    connection: socket.socket

    @property
    def path(self):
        return self.target.partition("?")[0]

    @property
    def params(self):
        return dict(parse_qsl(self.target.partition("?")[2], keep_blank_values=True))

    @property
    def json(self):
        return json.loads(gzip.decompress(self.body) if self.headers["Content-Encoding"] == "gzip" else self.body)

    @property
    def is_window(self):
        return b'"track_total_hits":true' in self.body and self.path.endswith("/_search")

    def relay(self, url, target=None, **changed):
        """The answer of a real engine. `changed` are headers to replace."""
        headers = {name.title(): value for name, value in self.headers.items() if name.lower() not in _FRAMING}
        headers |= {name.replace("_", "-").title(): value for name, value in changed.items()}
        return call(url, self.method, target or self.target, self.body or None, headers)

    def reset(self):
        self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))

    def wait_for_hang_up(self):
        self.connection.settimeout(200)
        with contextlib.suppress(ConnectionError):
            self.connection.recv(1)


def reply(status=200, body=None, *headers):
    """`body` is a dict or bytes, and `headers` are pairs."""
    message = Message()
    for name, value in headers:
        message[name] = value
    if "Content-Type" not in message:
        message["Content-Type"] = "application/json"
    return Response(status, message, body if isinstance(body, bytes) else json.dumps(body or {}).encode())


@dataclass
class StandIn:
    """`answer(request)` returns a `Response`; or bytes to send raw before hanging up; or None to just hang up."""

    answer: object
    url: str = ""
    requests: list = field(default_factory=list)

    def script(self, answer):
        self.answer = answer
        self.requests.clear()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def __getattr__(self, name):
        if name.startswith("do_"):
            return self._any
        raise AttributeError(name)

    def _body(self):
        if self.headers["Transfer-Encoding"] != "chunked":
            return self.rfile.read(int(self.headers["Content-Length"] or 0))
        chunks = []
        while size := int(self.rfile.readline(), 16):
            chunks.append(self.rfile.read(size + 2)[:-2])
        self.rfile.readline()
        return b"".join(chunks)

    def _any(self):
        request = Request(self.command, self.requestline.split(" ")[1], self.headers, self._body(), self.connection)
        self.server.stand_in.requests.append(request)
        answer = self.server.stand_in.answer(request)
        if not isinstance(answer, Response):
            self.wfile.write(answer or b"")
            self.close_connection = True
            return
        self.send_response_only(answer.status)
        for name, value in answer.headers.items():
            if name.lower() not in _FRAMING:
                self.send_header(name, value)
        self.send_header(
            "Content-Length",
            answer.headers["Content-Length"]
            if self.command == "HEAD" and "Content-Length" in answer.headers
            else len(answer.body),
        )
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(answer.body)


class _Server(ThreadingHTTPServer):
    request_queue_size = 128

    def get_request(self):
        connection, address = super().get_request()
        self.connections.append(connection)
        return connection, address

    def shutdown_request(self, request):
        request.close()  # with no shutdown first, so that `Request.reset` has its effect

    def handle_error(self, request, client_address):
        if not isinstance(sys.exception(), OSError):
            super().handle_error(request, client_address)


@contextlib.contextmanager
def stand_in(answer=None, *, port=0, tls=None):
    with _Server(("127.0.0.1", port), _Handler) as server:
        server.connections = []
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        server.stand_in = StandIn(answer, f"{'https' if tls else 'http'}://127.0.0.1:{server.server_port}")
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server.stand_in
        finally:
            server.shutdown()
            for connection in server.connections:
                with contextlib.suppress(OSError):
                    connection.shutdown(socket.SHUT_RDWR)


def as_elasticsearch(opensearch):
    """An `answer` that puts Elasticsearch 9's product header and rules for media types in front of OpenSearch."""

    def version(header):
        found = re.search(r"compatible-with=(\d+)", header or "")
        return found and found[1]

    def answer(request):
        accept, sent = request.headers["Accept"], request.headers["Content-Type"]
        if version(accept) not in (None, "8", "9") or (request.body and version(accept) != version(sent)):
            error = {"type": "media_type_header_exception", "reason": f"[{accept}] does not go with [{sent}]"}
            response = reply(400, {"error": error, "status": 400})
        else:
            plain = "application/x-ndjson" if "ndjson" in (sent or "") else "application/json"
            response = request.relay(opensearch, accept="application/json", content_type=plain)
            if version(accept) and "json" in response.headers.get("Content-Type", ""):
                response.headers.replace_header(
                    "Content-Type", f"application/vnd.elasticsearch+json;compatible-with={version(accept)}"
                )
        response.headers["X-Elastic-Product"] = "Elasticsearch"
        return response

    return answer
