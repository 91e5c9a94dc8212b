"""A service that knows nothing of Semel. The header X-Way says how it answers, or fails to."""

import base64
import collections
import hashlib
import json
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

lock = threading.Lock()
runs = collections.Counter()
gates = collections.defaultdict(threading.Event)
draining = threading.Event()


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def __getattr__(self, name):
        if name.startswith("do_"):
            return self.serve
        raise AttributeError(name)

    def log_message(self, *arguments):
        pass

    def serve(self):
        key = self.headers.get("X-Gate") or self.headers.get("Idempotency-Key", "")
        way = self.headers.get("X-Way", "describe")
        with lock:
            gate = gates[key]
            if way not in ("count", "open"):
                runs[key] += 1
            run = runs[key]
        if way == "drain":
            draining.set()
        if self.path == "/health":
            return self.head(503 if draining.is_set() else 200, 0)
        if way == "refuse-unread":
            self.close_connection = True
            return self.head(401, 0)
        if way == "websocket":
            return self.echo_one_frame()
        if way == "pieces":
            return self.answer_each_piece()
        if way in ("script", "script-and-stall"):
            self.wfile.write(b"".join(self.pieces()))
            if way == "script-and-stall":
                gate.wait()
            self.close_connection = True
            return None
        digest, length = hashlib.sha256(), 0
        for piece in self.pieces():
            digest.update(piece)
            length += len(piece)
        if way == "open":
            gate.set()
        if way == "hold":
            gate.wait()
        if way == "drop":
            self.close_connection = True
            return None
        if way == "large":
            return self.answer_with_zeros(int(self.headers["X-Size"]))
        if way == "large-chunks":
            size = int(self.headers["X-Size"])
            self.wfile.write(b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n")
            return self.wfile.write(b"%x\r\n%s\r\n0\r\n\r\n" % (size, bytes(size)))
        description = {
            "run": run,
            "line": self.requestline,
            "headers": [name + ": " + value for name, value in self.headers.items()],
            "length": length,
            "sha256": digest.hexdigest(),
        }
        body = json.dumps(description).encode()
        self.head(201, len(body))
        return self.wfile.write(body)

    def head(self, status, length):
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(length))
        if self.headers.get("Origin", "").endswith(".shop.example"):
            self.send_header("Access-Control-Allow-Origin", self.headers["Origin"])
            self.send_header("Access-Control-Allow-Credentials", "true")
        self.end_headers()

    def pieces(self):
        if self.headers.get("Transfer-Encoding") == "chunked":
            while size := int(self.rfile.readline(), 16):
                yield self.rfile.read(size)
                self.rfile.readline()
            self.rfile.readline()
            return
        left = int(self.headers.get("Content-Length", 0))
        while left and (piece := self.rfile.read(min(left, 1 << 20))):
            left -= len(piece)
            yield piece

    def answer_with_zeros(self, length):
        self.head(200, length)
        for sent in range(0, length, 1 << 20):
            self.wfile.write(bytes(min(1 << 20, length - sent)))

    def answer_each_piece(self):
        self.wfile.write(b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n")
        for piece in self.pieces():
            self.wfile.write(b"%x\r\n%s\r\n" % (len(piece), piece.upper()))
        self.wfile.write(b"0\r\n\r\n")

    def echo_one_frame(self):
        """Answers a short text with that text, the request's target and its derived key."""
        seed = self.headers["Sec-WebSocket-Key"] + "258EAFA5-E914-47DA-95CA-C5AB0DC85B11"
        self.send_response(101)
        self.send_header("Upgrade", "websocket")
        self.send_header("Connection", "Upgrade")
        accept = base64.b64encode(hashlib.sha1(seed.encode()).digest())
        self.send_header("Sec-WebSocket-Accept", accept.decode())
        self.end_headers()
        length = self.rfile.read(2)[1] & 127
        mask = self.rfile.read(4)
        text = bytes(byte ^ mask[i % 4] for i, byte in enumerate(self.rfile.read(length)))
        text += f" {self.path} {self.headers.get('Semel-Derived-Key')}".encode()
        self.wfile.write(bytes([0x81, len(text)]) + text)
        self.rfile.read(2)
        self.close_connection = True


class Server(ThreadingHTTPServer):
    request_queue_size = 4096

    def handle_error(self, request, client_address):
        if not isinstance(sys.exc_info()[1], ConnectionError):
            super().handle_error(request, client_address)


Server(("127.0.0.1", int(sys.argv[1])), Handler).serve_forever()
