#!/usr/bin/env python3
"""Write seeded builds with many patches, and compare each result with that under -O0.

-O0 has neither the patch index nor drafts, so it tries every patch and copies all that changes.
"""

import random
import subprocess
import sys
from pathlib import Path

PATTERNS = [
    "null", "null", "null", "{kind: A}", "{name: n@}", '{name: "$[prefix]@"}',
    '{name: !glob "*@"}', '{name: !glob "[nN]@?"}', '{name: !glob "\\\\n@*"}',
    '{name: !regexp "^n@$"}', '{name: !regexp "(?i)N@"}', '{name: !regexp "^(n@|x%)é?$"}',
    '{name: !regexp "n@|^$"}', '{name: !regexp "(?i)k@"}', '{name: !regexp "x?@"}',
    '{name: !or [n@, !glob "x%*"]}', "{name: !or .[names]}", "!or [{kind: B}, {name: n@}]",
    "!or [{kind: B, name: n%}, {kind: A, name: n@}]", "{name: !not n@}", "{wide: {k@: null}}",
    "{wide: .[some]}", "{wide: {k@: %}}", "{pair: [null, @]}", "!or {kind: B, extra: null}",
    "{list: !key(id) [{id: @, v: %}]}", "!and [{kind: A}, {wide: {k@: !not %}}]",
    "{pair: [!gt -1, !lt %], name: n@}", "!at(wide.k@) @", "!and [!has-path wide.k%, {name: n@}]",
    "{list: !key(id) [{id: %}]}",
]
PATCHES = [
    "{wide: {k@: %}}", "{wide: {k@: %, k%: {a: @}}}", "{wide: {new@-%: .[prefix]}}",
    "{wide: {k@: !delete null}}", "{wide: {k@: {inner: {x%: 1}}}}", "{wide: {k@: !mine %}}",
    "{wide: {k@: !eval .[prefix]}}", "{wide: !mine {k@: 1}}", "{name: n@}", "{name: x@é}",
    "{name: K@}", "{name: \u212a@}", "{list: !key(id) [{id: @, v: %}]}", "{pair: [0, @]}",
    "{list: !key(id) [{id: @, v: 0}, {id: 1@, w: {x%: 1}}]}", "{list: !key(v) [{v: @, id: %}]}",
    "{list: !key(id) [!delete {id: @}]}", "{list: !append [{id: 2@, v: .[prefix]}]}",
    "{list: !prepend [{id: @}]}", "{list: !all {z: @}}", "{wide: !if {if: {k@: 1}, then: {k%: 1}}}",
    "!json-patch [{op: add, path: /wide/k@, value: {}}, {op: add, path: /wide/k@/a, value: %}]",
    "!json-patch [{op: add, path: /list/0, value: {id: %}}, {op: add, path: /wide/k%, value: 1}]",
    "!k8s {commonLabels: {l%: v@}, commonAnnotations: {a@: v%}}",
    "{list: !key(id) [!delete {id: %}, {id: @, v: 1}, {id: 3%}, !delete {id: 2%}]}",
    "{wide: !if {if: {k@: null, k%: null}, then: !rename [{from: k@, to: k%}, "
    "{from: k%, to: k@}]}}",
    "!strategic {wide: {k@: %}}", "{wide: {k@: '.[len(getpath(\"wide\").Values)]'}}",
]
# These read the other documents, so each meets them all before the next begins.
READERS = [
    "{name: 'n$[len(docs({kind: \"B\"}))]'}", "{seen@: '.[len(docs({name: \"n@\"}))]'}",
    "{name: n@, wide: {k@: '.[len(docs({kind: \"A\"}))]'}}",
]
# These put a container of the document in a second place.
COPIES = [
    "{copy@: !get-path(root) wide}", "{wide: {k@: 7}, copy%: !get-path(root) wide}",
    "{copy@: '.[getpath(\"wide\")]', wide: {k%: 8}}", "{copy@: '.[[getpath(\"list\")]]'}",
    "{copy@: !json-patch [{op: add, path: '', value: {}}]}", "{copy@: {k%: 9}}",
    "!json-patch [{op: copy, from: /wide, path: /copy@}]",
]


def write_build(seed: int) -> None:
    draw = random.Random(seed)

    def fill(choices: list[str]) -> str:
        text = draw.choice(choices)
        return text.replace("@", str(draw.randrange(12))).replace("%", str(draw.randrange(12, 45)))

    def document(number: int) -> str:
        wide = ", ".join(f"k{i}: {i}" for i in range(draw.choice([3, 31, 40, 63])))
        items = ", ".join(f"{{id: {i}, v: {i}}}" for i in range(draw.choice([2, 16, 30])))
        return (f"{{apiVersion: v1, kind: {draw.choice('AAB')}, name: n{number}, "
                f"pair: [0, {number}], wide: {{{wide}}}, list: [{items}]}}\n")

    patterns, patches = draw.sample(PATTERNS, 12), draw.sample(PATCHES, draw.choice([3, 8, 20]))
    if seed % 6 == 5:
        patches = READERS
    Path("docs.tony").write_text("---\n".join(map(document, range(12))))
    Path("build.tony").write_text(
        "build:\n  env: {prefix: n, names: [n1, n5], some: {k2: 2}}\n"
        "  sources: [{file: docs.tony}]\n  patches:\n" + "".join(
            f"  - match: {fill(patterns)}\n"
            f"    patch: {fill(COPIES if draw.random() < 0.05 else patches)}\n"
            for _ in range(250)))


def run_build(tonyc: str, *flags: str) -> bytes:
    return subprocess.check_output([tonyc, "build", "-w", "-wire", *flags])


def main() -> None:
    tonyc, count = sys.argv[1], int(sys.argv[2])
    for seed in range(count):
        write_build(seed)
        if run_build(tonyc) != run_build(tonyc, "-O0"):
            sys.exit(f"seed {seed} gives another result under -O0")
    print(f"{count} builds agree")


if __name__ == "__main__":
    main()
