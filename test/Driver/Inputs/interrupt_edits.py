"""Interrupt `patch -i` over many files as soon as it has staged one, and check every file."""

import signal
import subprocess
from pathlib import Path

OLD, NEW = "size: 1 # kept\n", "size: 2 # kept\n"


def interrupt(folder: Path, how: signal.Signals) -> list[str]:
    """Returns the text of each file after a run that got the signal."""
    folder.mkdir()
    files = [folder / f"{number}.yaml" for number in range(1000)]
    for file in files:
        file.write_text(OLD)
    with subprocess.Popen(["tonyc", "patch", "-i", "{size: 2}", *files]) as run:
        while run.poll() is None and not any(folder.glob(".tonyc-*")):
            pass
        run.send_signal(how)
    return [file.read_text() for file in files]


assert set(interrupt(Path("term"), signal.SIGTERM)) in ({OLD}, {NEW})
assert not any(Path("term").glob(".tonyc-*"))
assert set(interrupt(Path("kill"), signal.SIGKILL)) <= {OLD, NEW}
