#!/usr/bin/env python3
"""Run a command while moto serves SSM and STS on 127.0.0.1, at $AWS_ENDPOINT_URL.

The command has made-up credentials. moto's log of requests goes to moto.log.
"""

import os
import re
import subprocess
import sys
import time
from pathlib import Path

import sigv4


def main() -> int:
    log = Path("moto.log")
    variables = {**os.environ, **sigv4.variables(), "AWS_REGION": "eu-west-1"}
    with log.open("wb") as output, subprocess.Popen(
            ["moto_server", "-H", "127.0.0.1", "-p", "0"], env=variables, stdout=output,
            stderr=output) as server:
        try:
            deadline = time.monotonic() + 120
            while not (found := re.search(r"(http://127\.0\.0\.1:\d+)\s", log.read_text())):
                if server.poll() is not None or time.monotonic() > deadline:
                    sys.exit("moto did not start:\n" + log.read_text())
                time.sleep(0.1)
            variables["AWS_ENDPOINT_URL"] = found[1]
            status = subprocess.run(sys.argv[1:], env=variables).returncode
            return status if status >= 0 else 128 - status
        finally:
            server.kill()


if __name__ == "__main__":
    sys.exit(main())
