#!/usr/bin/env python3
"""Check what `!k8s` and `!strategic` know against the API server that kubectl reaches.

Each kind is given a namespace, which must stick only if the server says that it has one. Each list
in each kind's schema is patched, and must merge by the server's key or else be replaced.
"""

import json
import subprocess
import sys
from pathlib import Path
from typing import Any, Iterator

Tree = dict[str, Any]
Step = tuple[str, Tree]


def served(path: str) -> Any:
    return json.loads(subprocess.check_output(["kubectl", "get", f"--raw={path}"]))


def build(documents: list[Tree], patches: str) -> list[Tree]:
    Path("probe").mkdir(exist_ok=True)
    Path("probe/in.yaml").write_text("\n---\n".join(map(json.dumps, documents)))
    Path("probe/build.tony").write_text(
        f"build:\n  sources: [{{file: in.yaml}}]\n  patches:\n{patches}")
    text = subprocess.check_output(["tonyc", "build", "probe", "-w", "-O", "json"], text=True)
    return list(json.loads("[" + text.replace("\n}\n{", "\n},{") + "]"))


def merge_key(schema: Tree) -> str | None:
    """Returns None for a list that is replaced, and "" for a set."""
    merges = "merge" in schema.get("x-kubernetes-patch-strategy", "")
    return schema.get("x-kubernetes-patch-merge-key", "") if merges else None


def lists_in(definitions: Tree, name: str, above: list[Step]) -> Iterator[list[Step]]:
    """Yields the path to each list that a patch can reach without replacing another."""
    for key, schema in definitions[name].get("properties", {}).items():
        path = above + [(key, schema)]
        is_list = schema.get("type") == "array"
        if is_list:
            yield path
        inner = schema.get("items", schema).get("$ref", "").split("/")[-1]
        if inner and (not is_list or merge_key(schema)):
            yield from lists_in(definitions, inner, path)


def holding(path: list[Step], words: list[str]) -> Tree:
    """Returns an object whose list at `path` has an element for each word."""
    key = merge_key(path[-1][1])
    value: Any = [word if key == "" else {key or "name": word} for word in words]
    value = {path[-1][0]: value}
    for field, schema in reversed(path[:-1]):
        value = {field: [{**value, merge_key(schema): "x"}] if merge_key(schema) else value}
    return dict(value)


def main() -> int:
    versions = ["v1"] + [v["groupVersion"] for g in served("/apis")["groups"]
                         for v in g["versions"]]
    scopes = {(version, resource["kind"]): resource["namespaced"] for version in versions
              for resource in served("/api/v1"
                                     if version == "v1" else f"/apis/{version}")["resources"]
              if "/" not in resource["name"]}
    objects = [{"apiVersion": v, "kind": k, "metadata": {"name": "a"}} for v, k in scopes]
    faults = [f"the scope of {got['kind']}"
              for got in build(objects, "  - {match: null, patch: !k8s {namespace: a}}\n")
              if ("namespace" in got["metadata"]) != scopes[got["apiVersion"], got["kind"]]]

    definitions = served("/openapi/v2")["definitions"]
    probes = [({"apiVersion": version, "kind": gvk["kind"]}, path)
              for name, schema in definitions.items()
              for gvk in schema.get("x-kubernetes-group-version-kind", [])
              if (version := f"{gvk['group']}/{gvk['version']}".lstrip("/"), gvk["kind"]) in scopes
              for path in lists_in(definitions, name, [])]
    results = build(
        [{**kind, "probe": i, **holding(path, ["old"])} for i, (kind, path) in enumerate(probes)],
        "".join(f"  - match: {{probe: {i}}}\n"
                f"    patch: !strategic {json.dumps(holding(path, ['new']))}\n"
                for i, (_, path) in enumerate(probes)))
    for i, ((kind, path), got) in enumerate(zip(probes, results, strict=True)):
        words = ["new"] if merge_key(path[-1][1]) is None else ["new", "old"]
        if got != {**kind, "probe": i, **holding(path, words)}:
            faults.append(f"{kind['kind']}: {'.'.join(field for field, _ in path)}")

    print("\n".join(faults) or f"{len(scopes)} kinds and {len(probes)} lists agree")
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main())
