"""Send `tonyc lsp` what no sound editor would, and check that it goes on serving."""

import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

Message = dict[str, Any]


class Server:
    def __init__(self) -> None:
        self.process = subprocess.Popen(["tonyc", "lsp", "--stdio"], stdin=subprocess.PIPE,
                                        stdout=subprocess.PIPE)
        self.diagnostics: dict[str, list[Message]] = {}

    def write(self, data: bytes) -> None:
        assert self.process.stdin
        self.process.stdin.write(data)
        self.process.stdin.flush()

    def send(self, body: bytes) -> None:
        self.write(b"Content-Length: %d\r\n\r\n" % len(body) + body)

    def notify(self, method: str, params: Any) -> None:
        self.send(json.dumps({"jsonrpc": "2.0", "method": method, "params": params}).encode())

    def reply(self) -> Message:
        """Return the next reply, and keep the diagnostics that come before it."""
        assert self.process.stdout
        while True:
            length = int(self.process.stdout.readline().split(b":")[1])
            self.process.stdout.readline()
            message: Message = json.loads(self.process.stdout.read(length))
            if "id" in message:
                return message
            if message["method"] == "textDocument/publishDiagnostics":
                self.diagnostics[message["params"]["uri"]] = message["params"]["diagnostics"]

    def ask(self, method: str, params: Any = None) -> Message:
        self.send(json.dumps({"id": "q", "method": method, "params": params}).encode())
        return self.reply()

    def ask_at(self, topic: str, uri: str, line: int, character: int) -> Message:
        return self.ask(f"textDocument/{topic}", {
            "textDocument": {"uri": uri}, "position": {"line": line, "character": character}})

    def open(self, name: str, text: str) -> str:
        uri = Path(name).absolute().as_uri()
        self.notify("textDocument/didOpen", {"textDocument": {"uri": uri, "text": text}})
        return uri

    def change(self, uri: str, change: Message) -> None:
        self.notify("textDocument/didChange",
                    {"textDocument": {"uri": uri}, "contentChanges": [change]})

    def found_in(self, uri: str) -> list[Message]:
        assert self.ask("nothing")["error"]["code"] == -32601
        return self.diagnostics[uri]


def span(line: int, start: int, end: int) -> Message:
    return {"start": {"line": line, "character": start}, "end": {"line": line, "character": end}}


def malformed_messages(server: Server) -> None:
    for body, code in [(b"", -32700), (b"{", -32700), (b'"\xff"', -32700),
                       (b"[" * 100_000 + b"]" * 100_000, -32700), (b"[]", -32600),
                       (b'{"id": 1}', -32600), (b'{"id": [], "method": "a"}', -32600),
                       (b'{"id": 1, "method": "initialize"}', -32600),
                       (b'{"id": 1, "method": "textDocument/hover", "params": 3}', -32602)]:
        server.send(body)
        assert server.reply()["error"]["code"] == code, body[:50]

    # A wrong length costs only its own message.
    for length in (3, 5000):
        server.write(b'noise\r\n\r\nContent-Length: %d\r\n\r\n{"id": 1' % length)
        assert server.ask("nothing")["error"]["code"] == -32700
        assert server.reply()["error"]["code"] == -32601

    for params in (None, {"textDocument": 1}, {"textDocument": {"uri": "a:b", "text": ""}}):
        for method in ("didOpen", "didChange", "didClose", "didSave"):
            server.notify(f"textDocument/{method}", params)
    assert server.ask_at("hover", "file:///not/open", 0, 0)["result"] is None


def positions(server: Server) -> None:
    uri = server.open("new/../wide.tony", '# one\r\nbuild: {sources: [{docs: ["😀é $[x]"]}]}\r\n')
    assert [item["range"] for item in server.found_in(uri)] == [span(1, 33, 34)]
    server.change(uri, {"range": span(1, 27, 29), "text": "a"})
    assert [item["range"] for item in server.found_in(uri)] == [span(1, 32, 33)]
    server.change(uri, {"range": span(1, 32, 33), "text": "1 + 1"})
    assert server.found_in(uri) == []
    server.change(uri, {"range": span(99, 5, 0), "text": "["})
    assert len(server.found_in(uri)) == 1
    server.notify("textDocument/didClose", {"textDocument": {"uri": uri}})
    assert server.found_in(uri) == []


def faulty_files(server: Server) -> None:
    os.mkfifo("pipe")
    uri = server.open("build.tony", "")
    for text in ["[" * 100_000, "build: {sources: [{file: pipe}]}",
                 "build: {sources: [{file: /dev/stdin}]}", "build: {sources: [{build: .}]}",
                 "build: \0"]:
        server.change(uri, {"text": text})
        assert server.found_in(uri), text[:50]
        assert "result" in server.ask_at("hover", uri, 0, 20)


def typing(server: Server, name: str) -> None:
    """Ask each question after each keystroke of a file."""
    text = Path(name).read_text()
    uri = server.open(name, "")
    for end in range(len(text) + 1):
        server.change(uri, {"text": text[:end]})
        line, column = text.count("\n", 0, end), len(text[:end].rsplit("\n", 1)[-1])
        for topic in ("hover", "definition", "completion"):
            reply = server.ask_at(topic, uri, line, max(column - (topic != "completion"), 0))
            assert "result" in reply, (text[:end], reply)
    assert server.found_in(uri) == []


def main() -> None:
    server = Server()
    assert server.ask("shutdown")["error"]["code"] == -32002
    assert server.ask("initialize", {"rootUri": Path.cwd().as_uri()})["result"]["capabilities"]
    malformed_messages(server)
    positions(server)
    faulty_files(server)
    for name in sys.argv[1:]:
        typing(server, name)
    assert server.ask("shutdown")["result"] is None
    server.notify("exit", None)
    assert server.process.wait() == 0


if __name__ == "__main__":
    main()
