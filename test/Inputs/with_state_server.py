#!/usr/bin/env python3
"""Run a command while a stand-in for the `http` and `gcs` backends listens on 127.0.0.1, at $URL.

OpenTofu can write state to it, and it keeps that in memory. These paths give a state whose output
`id` is NAME, each in its own way:

    /flaky/HOW/N/NAME  fails N times first. HOW is a status, or `drop`
    /wait/NAME         429 with `Retry-After: 1`, until that second has passed
    /gzip/NAME         compressed, and 1 MB long when it is not
    /header/NAME       only with the header `X-Team: ops`
    /together/N/NAME   waits until N requests have been open at once, and then for no more
    /slow/NAME         after 50 ms
    /limited/NAME      429 after 40 requests in a second

A POST with SSM's GetParameter has the same limit. A path that starts with /gateway gives a bare
404, and /moved a redirect to another port. Each request adds a line to requests.log.
"""

import email
import gzip
import json
import os
import subprocess
import sys
import threading
import time
from collections import Counter
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from urllib.parse import unquote, urlsplit

import sigv4
from with_http import Server

TOKEN = "made-up-token"
OBJECTS: dict[str, bytes] = {}
TRIES: Counter[str] = Counter()
FIRST_SEEN: dict[str, float] = {}
ALLOWED: list[float] = []
LOCK = threading.Condition()


def state(name: str, padding: int = 0) -> bytes:
    return json.dumps({"version": 4, "outputs": {"id": {"value": name}}}).encode() + b" " * padding


def is_within_limit() -> bool:
    with LOCK:
        now = time.monotonic()
        if len(ALLOWED) >= 40 and now - ALLOWED[-40] < 1:
            return False
        ALLOWED.append(now)
        return True


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, format: str, *args: object) -> None:
        pass

    def reply(self, status: int, body: bytes = b"", **headers: str) -> None:
        with LOCK, Path("requests.log").open("a") as log:
            print(self.command, self.path, status, file=log)
        self.send_response(status)
        for name, value in {"Content_Length": str(len(body)), **headers}.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        self.wfile.write(body)

    def misbehave(self, route: str, words: list[str]) -> None:
        with LOCK:
            TRIES[self.path] += 1
            TRIES[route] += 1
            LOCK.notify_all()
            met = route != "together" or LOCK.wait_for(lambda: TRIES[route] >= int(words[0]), 20)
        waited = time.monotonic() - FIRST_SEEN.setdefault(self.path, time.monotonic())
        if route == "slow":
            time.sleep(0.05)
        if route == "flaky" and TRIES[self.path] <= int(words[1]):
            if words[0] == "drop":
                self.close_connection = True
            else:
                self.reply(int(words[0]))
        elif route == "wait" and waited < 0.9:
            self.reply(429, Retry_After="1")
        elif route == "limited" and not is_within_limit():
            self.reply(429)
        elif route == "gzip":
            self.reply(200, gzip.compress(state(words[-1], 1000000)), Content_Encoding="gzip")
        elif not met or (route == "header" and self.headers["X-Team"] != "ops"):
            self.reply(403)
        else:
            self.reply(200, state(words[-1]))

    def do_GET(self) -> None:
        path = unquote(urlsplit(self.path).path)
        route, *words = path[1:].split("/")
        if route in ("flaky", "wait", "gzip", "header", "together", "slow", "limited"):
            self.misbehave(route, words)
        elif route == "gateway":
            self.reply(404, b"<html>no route</html>")
        elif route == "moved":
            self.reply(307, b"<Code>TemporaryRedirect</Code>", Location="http://127.0.0.1:1/")
        elif route == "states" and self.headers["Authorization"] != f"Bearer {TOKEN}":
            self.reply(401, b"<Code>AuthenticationRequired</Code>")
        elif route == "storage":
            names = [{"name": name.removeprefix("/states/")} for name in OBJECTS]
            self.reply(200, json.dumps({"items": names}).encode())
        elif path in OBJECTS:
            self.reply(200, OBJECTS[path])
        else:
            self.reply(404, b"<Error><Code>NoSuchKey</Code></Error>")

    def do_POST(self) -> None:
        if self.headers["Content-Length"]:
            body = self.rfile.read(int(self.headers["Content-Length"]))
        else:
            body = b""
            while size := int(self.rfile.readline(), 16):
                body += self.rfile.read(size + 2)[:-2]
            self.rfile.readline()
        if self.headers["X-Amz-Target"]:
            if is_within_limit():
                answer = {"Parameter": {"Value": json.loads(body)["Name"]}}
                self.reply(200, json.dumps(answer).encode())
            else:
                self.reply(400, b'{"__type": "ThrottlingException"}')
        elif self.path.startswith("/upload/"):
            head = f"Content-Type: {self.headers['Content-Type']}\r\n\r\n".encode()
            facts, content = (part.get_payload(decode=True)
                              for part in email.message_from_bytes(head + body).walk()
                              if not part.is_multipart())
            name = json.loads(facts)["name"]
            OBJECTS[f"/states/{name}"] = content
            self.reply(200, json.dumps({"name": name, "generation": "1"}).encode())
        else:
            OBJECTS[urlsplit(self.path).path] = body
            self.reply(200)

    def do_CONNECT(self) -> None:
        self.reply(403)

    def do_DELETE(self) -> None:
        OBJECTS.pop("/states/" + unquote(urlsplit(self.path).path.rpartition("/")[2]), None)
        self.reply(204)


def main() -> int:
    Server.request_queue_size = 64
    server = Server(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    url = f"http://127.0.0.1:{server.socket.getsockname()[1]}"
    proxies = {"http_proxy": url, "https_proxy": url, "no_proxy": "127.0.0.1"}
    variables = {**os.environ, **sigv4.variables(), "URL": url, "AWS_ENDPOINT_URL": url,
                 "GOOGLE_OAUTH_ACCESS_TOKEN": TOKEN,
                 "GOOGLE_STORAGE_CUSTOM_ENDPOINT": f"{url}/storage/v1/",
                 # A request that is meant for any other host ends here too.
                 "GCE_METADATA_HOST": urlsplit(url).netloc,
                 **{name: value for lower, value in proxies.items()
                    for name in (lower, lower.upper())}}
    status = subprocess.run(sys.argv[1:], env=variables).returncode
    return status if status >= 0 else 128 - status


if __name__ == "__main__":
    sys.exit(main())
