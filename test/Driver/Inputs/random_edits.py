"""Apply seeded random patches in place to generated files, and check what is left.

Usage: random_edits.py FORMAT COUNT [FIRST_SEED]

Each file must read back as the patched value, which is worked out here. Each top-level entry that
the patch does not reach, and that holds no alias, must keep its bytes and its comments.
"""

import copy
import json
import random
import re
import subprocess
import sys
from pathlib import Path
from typing import Any

WORDS = ["web", "db", "a-b", "x1", "v1.2", "two words", "true", "12", "", "it's", 'say "hi"',
         "a: b", "#tag", "x #y", "[z]", "é", "tab\t", " lead", "web:1", "one\ntwo\n", "one\ntwo",
         "kept\n\n", "  deep\nflat\n", "null", "- dash", "a,b", "back\\slash"]


class Generator:
    """Makes values, and text for them in one format with a random layout."""

    def __init__(self, syntax: str, seed: int) -> None:
        self.syntax = syntax
        self.draw = random.Random(seed)
        self.count = 0
        self.anchors: dict[str, Any] = {}

    def chance(self, share: float) -> bool:
        return self.draw.random() < share

    def name(self, prefix: str) -> str:
        self.count += 1
        return f"{prefix}{self.count}"

    def value(self, depth: int) -> Any:
        if depth == 0 or self.chance(0.4):
            return self.draw.choice([*WORDS, *WORDS[:5], 1, 80, -3, 2.5, True, False, None])
        items = [self.value(depth - 1) for _ in range(self.draw.randrange(4))]
        return items if self.chance(0.5) else {self.name("k"): item for item in items}

    def comment(self) -> str:
        if self.syntax == "json" or not self.chance(0.25):
            return ""
        return " " * self.draw.randint(1, 3) + self.name("# note ")

    def above(self, pad: str) -> str:
        text = "\n" if self.chance(0.1) else ""
        return text + (f"{pad}{note.strip()}\n" if (note := self.comment()) else "")

    def scalar(self, value: Any) -> str:
        if isinstance(value, str) and self.syntax != "json":
            if value in WORDS[:5] and self.chance(0.7):
                return value
            if re.fullmatch(r"[^'\\\n\t]*", value) and self.chance(0.5):
                return f"'{value}'"
        return json.dumps(value, ensure_ascii=False)

    def flow(self, value: Any, pad: str, spread: bool) -> str:
        if not isinstance(value, (dict, list)):
            return self.scalar(value)
        inner = pad + " " * self.draw.randint(1, 4)
        spread = spread and bool(value) and self.chance(0.6)
        if isinstance(value, dict):
            quote = '"' if self.syntax == "json" else ""
            items = [f"{quote}{k}{quote}: {self.flow(v, inner, spread)}" for k, v in value.items()]
        else:
            items = [self.flow(v, inner, spread) for v in value]
        opener, closer = ("{", "}") if isinstance(value, dict) else ("[", "]")
        # Tony joins quoted strings on neighbouring lines unless a comma parts them.
        bare = self.syntax == "tony" and (isinstance(value, dict) or not spread)
        comma = "" if bare and self.chance(0.5) else ","
        if not spread:
            edge = self.draw.choice(["", " "])
            return opener + edge + f"{comma} ".join(items) + edge + closer
        last = comma if self.syntax != "json" and self.chance(0.3) else ""
        lines = [self.above(inner) + inner + item + (comma if n < len(items) else last)
                 + self.comment() for n, item in enumerate(items, 1)]
        return "\n".join([opener, *lines, pad + closer])

    def after(self, value: Any, pad: str, is_key: bool) -> tuple[str, Any]:
        """The text after a colon or a dash, and its value, which an alias changes."""
        is_yaml = self.syntax == "yaml"
        if is_yaml and self.anchors and self.chance(0.1):
            name = self.draw.choice(list(self.anchors))
            return f" *{name}{self.comment()}\n", copy.deepcopy(self.anchors[name])
        anchor = self.name("a") if is_yaml and self.chance(0.15) else ""
        text = f" &{anchor}" if anchor else ""
        if value in ("one\ntwo\n", "one\ntwo") and self.chance(0.7):
            chomp = "" if value.endswith("\n") else "-"
            text += f" |{chomp}{self.comment()}\n{pad}  one\n{pad}  two\n"
        elif value is None and is_key and is_yaml and self.chance(0.5):
            text += self.comment() + "\n"
        elif not value or not isinstance(value, (dict, list)) or self.chance(0.3):
            text += " " * self.draw.randint(1, 2) + self.flow(value, pad, True)
            text += self.comment() + "\n"
        elif is_key or anchor:
            step = self.draw.randint(0 if is_key and isinstance(value, list) else 1, 4)
            text += self.comment() + "\n"
            lines, value = self.block(value, pad + " " * step)
            text += "".join(lines)
        else:
            lines, value = self.block(value, pad + "  ")
            text += " " + "".join(lines).lstrip()
        if anchor:
            self.anchors[anchor] = copy.deepcopy(value)
        return text, value

    def block(self, value: Any, pad: str) -> tuple[list[str], Any]:
        """The text of each item, and the value that they give."""
        is_mapping = isinstance(value, dict)
        lines: list[str] = []
        result: dict[Any, Any] = {}
        bases = [name for name, base in self.anchors.items() if isinstance(base, dict)]
        if is_mapping and bases and self.chance(0.3):
            base = self.draw.choice(bases)
            lines.append(f"{pad}<<: *{base}\n")
            result = copy.deepcopy(self.anchors[base])
        for key, item in value.items() if is_mapping else enumerate(value):
            head = self.above(pad) + pad + (f"{key}:" if is_mapping else "-")
            text, result[key] = self.after(item, pad, is_mapping)
            lines.append(head + text)
        return lines, result if is_mapping else list(result.values())

    def step(self, root: dict[str, Any], key: str) -> dict[str, Any]:
        """Changes something at or under `key`, and returns that as a step of a JSON Patch."""
        parent: Any = root
        at: Any = key
        path = f"/{key}"
        while isinstance(child := parent[at], (dict, list)) and self.chance(0.85):
            if not child or self.chance(0.25):
                new = self.value(2)
                if isinstance(child, dict):
                    child[at := self.name("k")] = copy.deepcopy(new)
                else:
                    child.insert(at := self.draw.randint(0, len(child)), copy.deepcopy(new))
                return {"op": "add", "path": f"{path}/{at}", "value": new}
            parent = child
            at = self.draw.choice(list(child if isinstance(child, dict) else range(len(child))))
            path += f"/{at}"
        if self.chance(0.4):
            del parent[at]
            return {"op": "remove", "path": path}
        parent[at] = copy.deepcopy(new := self.value(2))
        return {"op": "replace", "path": path, "value": new}


def check(syntax: str, seed: int) -> str:
    """Returns what is wrong with the edit of this seed, or nothing."""
    make = Generator(syntax, seed)
    value = {make.name("k"): make.value(3) for _ in range(6)}
    if syntax == "json":
        entries = [f'  "{key}": {make.flow(item, "  ", True)}' for key, item in value.items()]
        text = "{\n" + ",\n".join(entries) + "\n}\n"
    else:
        entries, value = make.block(value, "")
        text = make.draw.choice(["", "---\n"]) + "".join(entries)
    keys = list(value)
    touched = make.draw.sample(keys, 2)
    steps = [make.step(value, key) for key in touched * make.draw.randint(1, 3) if key in value]

    line_end = "\r\n" if make.chance(0.3) else "\n"
    file = Path(f"in.{syntax}")
    file.write_bytes(text.replace("\n", line_end).encode())
    patch = "!json-patch " + json.dumps(steps)
    edit = subprocess.run(["tonyc", "patch", "-i", "-Werror", patch, file], capture_output=True)
    view = subprocess.run(["tonyc", "view", "-Werror", "-O", "json", file], capture_output=True)
    new = file.read_bytes().decode()
    if edit.returncode or view.returncode:
        fault = (edit.stderr + view.stderr).decode()
    elif json.dumps(json.loads(view.stdout), sort_keys=True) != json.dumps(value, sort_keys=True):
        fault = "it reads back as another value"
    elif new.count("\n") != new.count(line_end):
        fault = "a line has another end"
    elif any(key not in touched and "*" not in entry and entry.replace("\n", line_end) not in new
             for key, entry in zip(keys, entries, strict=True)):
        fault = "an entry that the patch does not reach has changed"
    else:
        return ""
    return f"seed {seed}: {fault}\n{patch}\n--- before\n{text}--- after\n{new}"


def main() -> int:
    syntax, count, first = sys.argv[1], int(sys.argv[2]), int([*sys.argv, "0"][3])
    faults = [fault for seed in range(first, first + count) if (fault := check(syntax, seed))]
    print(*faults[:3], f"{count - len(faults)} of {count} edits are right", sep="\n")
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main())
