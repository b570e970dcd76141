#!/usr/bin/env python3
"""Run conformance cases against a tonyc binary. README.md gives the case format."""

import argparse
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

INPUTS = {"file", "script", "bytes", "link", "stdin"}
CHECKS = {"json", "text", "has", "error", "warns", "wrote", "lists", "absent", "lacks", "quiet"}


@dataclass
class Case:
    name: str
    origin: str = "peer"
    argv: list[str] = field(default_factory=list)
    env: dict[str, str] = field(default_factory=dict)
    status: int | None = None
    sections: list[list[str]] = field(default_factory=list)  # [kind, argument, body]


def read_cases(path: Path, prefix: str) -> list[Case]:
    cases: list[Case] = []
    section = None
    for number, line in enumerate(path.read_text("utf-8").split("\n")[:-1], 1):
        if not line.startswith("@@"):
            if section is not None:
                section[2] += line + "\n"
            continue
        kind, _, argument = line[2:].strip().partition(" ")
        section = None
        if kind == "case":
            cases.append(Case(f"{prefix}/{argument}"))
        elif kind == "origin":
            cases[-1].origin = argument
        elif kind == "run":
            cases[-1].argv = shlex.split(argument)
        elif kind == "env":
            name, _, value = argument.partition("=")
            cases[-1].env[name] = value
        elif kind == "status":
            cases[-1].status = int(argument)
        elif kind in INPUTS | CHECKS:
            section = [kind, argument, ""]
            cases[-1].sections.append(section)
        elif kind not in ("why", ""):
            sys.exit(f"{path}:{number}: unknown directive '{kind}'")
    for case in cases:
        if not case.argv or not any(s[0] in CHECKS for s in case.sections):
            sys.exit(f"{path}: case {case.name} runs nothing or checks nothing")
    return cases


def read_table(path: Path, prefix: str) -> list[Case]:
    """Expand each `source ==> result` line into a one-value document."""
    cases: list[Case] = []
    flags: list[str] = []
    origin = "peer"
    for number, line in enumerate(path.read_text("utf-8").split("\n"), 1):
        if line.startswith("@@ vars "):
            flags = []
            for name, value in json.loads(line[8:]).items():
                flags += ["-e", f"{name}={json.dumps(value, ensure_ascii=False)}"]
        elif line.startswith("@@ origin "):
            origin = line[10:].strip()
        elif line.strip() and not line.startswith("@@"):
            source, _, want = line.rpartition(" ==> ")
            tag = "eval" if path.suffix == ".exprs" else "template"
            text = json.dumps(f".[{source}]" if tag == "eval" else source, ensure_ascii=False)
            case = Case(f"{prefix}:{number}", origin, ["eval", "-O", "json", *flags, "in.tony"])
            case.sections.append(["file", "in.tony", f"!{tag} {text}\n"])
            case.sections.append(
                ["error", "", "in.tony:1:"] if want == "error" else ["json", "", want])
            cases.append(case)
    return cases


def json_stream(text: str) -> list[object]:
    text = re.sub(r"(?m)^---$", "", text).strip()
    values = []
    while text:
        value, end = json.JSONDecoder().raw_decode(text)
        values.append(value)
        text = text[end:].lstrip()
    return values


def same(a: object, b: object) -> bool:
    """Equal by value: key order is ignored, 2 equals 2.0, and true is not 1."""
    if isinstance(a, dict) and isinstance(b, dict):
        return a.keys() == b.keys() and all(same(a[k], b[k]) for k in a)
    if isinstance(a, list) and isinstance(b, list):
        return len(a) == len(b) and all(map(same, a, b))
    return isinstance(a, bool) == isinstance(b, bool) and a == b


def lay_out(case: Case, root: Path) -> bytes:
    stdin = b""
    for kind, name, body in case.sections:
        if kind == "stdin":
            stdin = body.encode()
        elif kind == "link":
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).symlink_to(body.strip())
        elif kind in INPUTS:
            data = body.encode()
            if kind == "bytes":
                data = data.replace(b"\n", b"").decode("unicode_escape").encode("latin-1")
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_bytes(data)
            (root / name).chmod(0o755 if kind == "script" else 0o644)
    return stdin


def judge(case: Case, root: Path, code: int, out: str, err: str, messages: bool) -> str | None:
    if any(s[0] == "error" for s in case.sections):
        if code not in (1, 2) or not err.strip():
            return f"wanted an error, got status {code}\n{out}{err}"
    elif code != (case.status or 0):
        return f"status {code}\n{err}"
    for kind, name, body in case.sections:
        lines = [line for line in body.splitlines() if line.strip()]
        target = root / name
        if kind == "json":
            try:
                ok = same(json_stream(out), json_stream(body))
            except ValueError:
                ok = False
            if not ok:
                return f"wanted\n{body}\ngot\n{out}"
        elif kind == "text" and out != body:
            return f"wanted\n{body}got\n{out}"
        elif kind == "has" and not all(line in out for line in lines):
            return f"stdout lacks one of {lines}\n{out}"
        elif kind in ("error", "warns") and messages and not all(line in err for line in lines):
            return f"stderr lacks one of {lines}\n{err}"
        elif kind == "lacks" and any(line in out + err for line in lines):
            return f"the output has one of {lines}\n{out}{err}"
        elif kind == "quiet" and err:
            return f"stderr is not empty\n{err}"
        elif kind == "wrote" and (not target.is_file() or target.read_text("utf-8") != body):
            return f"{name} is missing or differs from\n{body}"
        elif kind == "absent" and target.exists():
            return f"{name} exists"
        elif kind == "lists":
            files = (p for p in target.rglob("[!.]*") if p.is_file())
            found = sorted(str(p.relative_to(target)) for p in files)
            if found != sorted(lines):
                return f"{name} holds {found}, wanted {sorted(lines)}"
    return None


def run_case(case: Case, binary: str, messages: bool) -> str | None:
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder).resolve()
        stdin = lay_out(case, root)
        env = {k: v for k, v in os.environ.items() if k.endswith("SAN_OPTIONS")}
        env |= {"PATH": f"{root}/bin:{os.environ['PATH']}", "HOME": str(root), "TZ": "UTC"}
        env |= case.env
        try:
            done = subprocess.run([binary, *case.argv], cwd=root, env=env, input=stdin,
                                  capture_output=True, timeout=20)
        except subprocess.TimeoutExpired:
            return "no answer in 20 s"
        out, err = (b.decode("utf-8", "replace") for b in (done.stdout, done.stderr))
        return judge(case, root, done.returncode, out, err, messages)


def add_flags(case: Case, flags: list[str]) -> None:
    """Options may stand anywhere after the verb, up to a `--`."""
    end = case.argv.index("--") if "--" in case.argv else len(case.argv)
    case.argv[end:end] = flags


def find_cases(paths: list[Path]) -> list[Case]:
    readers = {".cases": read_cases, ".exprs": read_table, ".templates": read_table}
    cases = []
    for given in paths:
        for path in sorted(given.rglob("*")) if given.is_dir() else [given]:
            if path.suffix in readers:
                cases += readers[path.suffix](path, f"{path.parent.name}/{path.stem}")
    return cases


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary")
    parser.add_argument("paths", nargs="*", type=Path, default=[Path(__file__).parent],
                        help="case files or folders (default: all)")
    parser.add_argument("-k", default="", metavar="REGEX", help="only cases whose name matches")
    parser.add_argument("-v", action="store_true", help="show why each case failed")
    parser.add_argument("-q", action="store_true", help="print the totals only")
    parser.add_argument("--flags", default="", help="flags to add to every case: --flags=-O0")
    parser.add_argument("--peer", action="store_true",
                        help="the binary is go-tony's o: run its cases, ignore message wording")
    args = parser.parse_intermixed_args()

    cases = [c for c in find_cases(args.paths)
             if re.search(args.k, c.name) and (c.origin == "peer" or not args.peer)]
    for case in cases:
        add_flags(case, shlex.split(args.flags))

    binary = os.path.abspath(args.binary)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        verdicts = list(pool.map(lambda c: run_case(c, binary, not args.peer), cases))
    totals: dict[str, list[int]] = {}
    for case, verdict in zip(cases, verdicts):
        totals.setdefault(case.name.split("/")[0], [0, 0])[verdict is not None] += 1
        if verdict is not None and not args.q:
            print(f"FAIL {case.name}")
            if args.v:
                print(f"  $ {shlex.join(case.argv)}\n{verdict}\n")
    for area, (good, bad) in totals.items():
        print(f"{area}: {good} of {good + bad}")
    failed = sum(bad for _, bad in totals.values())
    print(f"{len(cases) - failed} passed, {failed} failed")
    return 1 if failed or not cases else 0


if __name__ == "__main__":
    sys.exit(main())
