#!/usr/bin/env python3
"""Run a command while an empty Redis server listens on 127.0.0.1, at the port $REDIS_PORT.

It also listens on the socket $REDIS_SOCKET.
"""

import argparse
import os
import socket
import subprocess
import sys
import tempfile


def free_port() -> str:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return str(probe.getsockname()[1])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--password", default="")
    parser.add_argument("command", nargs=argparse.REMAINDER)
    args = parser.parse_args()

    # Another test may take the port before the server does.
    for _ in range(5):
        port = free_port()
        with tempfile.TemporaryDirectory() as folder, subprocess.Popen(
                ["redis-server", "--bind", "127.0.0.1", "--port", port, "--save", "",
                 "--dir", folder, "--unixsocket", f"{folder}/socket",
                 "--requirepass", args.password],
                stdout=subprocess.PIPE, text=True) as server:
            try:
                if any("Ready to accept" in line for line in server.stdout or ()):
                    done = subprocess.run(args.command, env={**os.environ, "REDIS_PORT": port,
                                                             "REDIS_SOCKET": f"{folder}/socket"})
                    return done.returncode if done.returncode >= 0 else 128 - done.returncode
            finally:
                server.kill()
    sys.exit("redis-server did not start")


if __name__ == "__main__":
    sys.exit(main())
