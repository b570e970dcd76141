#!/usr/bin/env python3
"""Run a command while web servers listen on loopback ports that the system chose.

The command finds them in these variables, and `@NAME@` in its arguments is replaced too:

    URL         a server on 127.0.0.1
    OTHER_URL   the same server as another host, on 127.0.0.2
    CLOSED_URL  a port that refuses connections

    /redirect/PATH   302 to /PATH            /status/N     that status
    /elsewhere/PATH  302 to OTHER_URL/PATH   /headers      the request, as text
    /keep/PATH       307 to /PATH            /cut          less than the length it announces
    /to-file         302 to a file: URL      /cut-headers  ends among the headers
    /loop            302 to itself           /endless      a body with no end
    /secure/PORT/PATH  302 to https on that port of 127.0.0.1
    /stall           no answer               anything else that file of the working folder, or 404
"""

import argparse
import os
import socket
import ssl
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote

URLS: dict[str, str] = {}


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    log: Path | None = None

    def log_message(self, format: str, *args: object) -> None:
        pass

    def reply(self, status: int, body: bytes = b"", location: str | None = None) -> None:
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        if location:
            self.send_header("Location", location)
        self.end_headers()
        self.wfile.write(body)

    def misbehave(self, route: str) -> None:
        self.close_connection = True
        if route == "stall":
            self.rfile.read()
            return
        self.wfile.write(b"HTTP/1.1 200 OK\r\n")
        if route == "cut":
            self.wfile.write(b"Content-Length: 100\r\n\r\nname: half\n")
        elif route == "endless":
            self.wfile.write(b"\r\n")
            while True:
                self.wfile.write(b"- more\n" * 10000)

    def do_GET(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        request = f"{self.command} {self.path}\n{self.headers}".encode() + body
        if self.log:
            with self.log.open("ab") as log:
                log.write(request)
        route, _, rest = self.path[1:].partition("/")
        redirects = {"redirect": f"/{rest}", "elsewhere": f"{URLS['OTHER_URL']}/{rest}",
                     "keep": f"/{rest}", "to-file": Path(__file__).as_uri(), "loop": "/loop",
                     "secure": f"https://127.0.0.1:{rest}"}
        file = Path(unquote(self.path.partition("?")[0]).lstrip("/"))
        if route in redirects:
            self.reply(307 if route == "keep" else 302, b"moved\n", redirects[route])
        elif route == "status":
            status = int(rest.partition("/")[0])
            self.reply(status, b"" if status == 204 else b"status: text\n")
        elif route == "headers":
            self.reply(200, request)
        elif route in ("stall", "cut", "cut-headers", "endless"):
            self.misbehave(route)
        elif ".." not in file.parts and file.is_file():
            self.reply(200, file.read_bytes())
        else:
            self.reply(404, b"not found\n")

    do_POST = do_GET


class Server(ThreadingHTTPServer):
    def handle_error(self, request: object, client_address: object) -> None:
        # Several tests have the client hang up.
        if not isinstance(sys.exc_info()[1], OSError):
            raise

    def server_bind(self) -> None:
        """Bind without looking up the host's name."""
        self.socket.bind(self.server_address)


def serve(address: str, certificate: str | None) -> str:
    server = Server((address, 0), Handler)
    if certificate:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(certificate)
        server.socket = context.wrap_socket(server.socket, server_side=True)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"{'https' if certificate else 'http'}://{address}:{server.socket.getsockname()[1]}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--log", type=Path, help="append each request to this file")
    parser.add_argument("--tls", metavar="PEM", help="serve https with this key and certificate")
    parser.add_argument("command", nargs=argparse.REMAINDER)
    args = parser.parse_args()
    Handler.log = args.log

    # Bound but not listening, so that nothing else can take the port.
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        URLS.update(URL=serve("127.0.0.1", args.tls), OTHER_URL=serve("127.0.0.2", args.tls),
                    CLOSED_URL=f"http://127.0.0.1:{closed.getsockname()[1]}")
        command = args.command
        for name, url in URLS.items():
            command = [word.replace(f"@{name}@", url) for word in command]
        status = subprocess.run(command, env={**os.environ, **URLS, "no_proxy": "*"}).returncode
    return status if status >= 0 else 128 - status


if __name__ == "__main__":
    sys.exit(main())
