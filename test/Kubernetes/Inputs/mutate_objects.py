#!/usr/bin/env python3
"""Make small mistakes in objects, and ask both the API server and `tonyc -schema` about each.

Standard input has the objects as JSON, one a line. Each key of each is misspelt, given values of
other types and left out. tonyc must refuse nothing that the server takes, and must refuse all that
the server refuses for an unknown field or a wrong type.
"""

import copy
import http.client
import json
import os
import re
import ssl
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path
from typing import Any, Iterator

Tree = dict[str, Any]
Keys = tuple[str | int, ...]
# A definition whose default does not fit its own schema is refused in the same words, with no path.
MALFORMED = re.compile(r'unknown field "|cannot unmarshal|\S in body must be of type')


class Server:
    def __init__(self) -> None:
        path = Path(os.environ["KUBECONFIG"])
        config = json.loads(path.read_text())
        cluster = config["clusters"][0]["cluster"]
        self.token = config["users"][0]["user"]["token"]
        self.connection = http.client.HTTPSConnection(
            cluster["server"].removeprefix("https://"), context=ssl.create_default_context(
                cafile=path.parent / cluster["certificate-authority"]))
        self.collections: dict[tuple[str, str], str] = {}

    def ask(self, path: str, body: Tree | None = None) -> tuple[int, Any]:
        self.connection.request(
            "GET" if body is None else "POST", path, None if body is None else json.dumps(body),
            {"Authorization": f"Bearer {self.token}", "Content-Type": "application/json"})
        reply = self.connection.getresponse()
        text = reply.read()
        return reply.status, json.loads(text) if text.startswith(b"{") else {}

    def collection(self, model: Tree) -> str:
        """Returns the path at which objects like `model` are made, once the server has it."""
        version, kind = model["apiVersion"], model["kind"]
        base = "/api/v1" if version == "v1" else f"/apis/{version}"
        deadline = time.monotonic() + 120
        while (version, kind) not in self.collections:
            if time.monotonic() > deadline:
                sys.exit(f"the server has no {kind} in {version}")
            for resource in self.ask(base)[1].get("resources", []):
                if "/" not in resource["name"]:
                    scope = "/namespaces/{}" if resource["namespaced"] else ""
                    self.collections[version, resource["kind"]] = (
                        f"{base}{scope}/{resource['name']}")
            time.sleep(0.1)
        return self.collections[version, kind].format(model["metadata"].get("namespace", "default"))

    def refusal(self, model: Tree, changed: Tree) -> str | None:
        status, reply = self.ask(
            self.collection(model) + "?dryRun=All&fieldValidation=Strict", changed)
        return None if status < 300 else str(reply["message"])


def places(value: Any, above: Keys = ()) -> Iterator[Keys]:
    if isinstance(value, (dict, list)):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield above + (key,)
            yield from places(value[key], above + (key,))


def mistakes(model: Tree, seen: set[Any]) -> Iterator[tuple[str, Tree]]:
    """Yields each change that has not been made at the same place of another object."""
    for keys in places(model):
        shape = (model["kind"], *(key for key in keys if isinstance(key, str)), type(keys[-1]))
        if keys in [("apiVersion",), ("kind",)] or shape in seen:
            continue
        seen.add(shape)
        changes: list[Any] = [7, "three", True, ["a"], {"a": "b"}]
        for change in changes + ["misspelt", "missing"] * isinstance(keys[-1], str):
            changed = copy.deepcopy(model)
            parent: Any = changed
            for key in keys[:-1]:
                parent = parent[key]
            if change == "misspelt":
                parent[f"{keys[-1]}z"] = parent.pop(keys[-1])
            elif change == "missing":
                del parent[keys[-1]]
            elif change.__class__ is not parent[keys[-1]].__class__:
                parent[keys[-1]] = change
            else:
                continue
            yield f"{model['kind']} {'.'.join(map(str, keys))}: {change}", changed


def refused_by_tonyc(objects: list[Tree], schemas: list[str]) -> set[int]:
    """Returns the positions of the objects that have errors, each of which is one line."""
    Path("probe").mkdir(exist_ok=True)
    Path("probe/in.json").write_text("".join(json.dumps(each) + "\n" for each in objects))
    Path("probe/build.tony").write_text("build: {sources: [{file: in.json}]}\n")
    said = subprocess.run(["tonyc", "build", "probe", "-j", "-w"] +
                          [f"-schema={path}" for path in schemas],
                          stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True).stderr
    lines = re.findall(r"(?m)^probe/in\.json:(\d+):\d+: error: ", said)
    if len(lines) != len(re.findall(r"(?m)^\S+: error: ", said)):
        sys.exit("an error does not point at its object:\n" + said[:4000])
    return {int(line) - 1 for line in lines}


def main() -> int:
    server = Server()
    models = [json.loads(line) for line in sys.stdin]
    Path("v2.json").write_text(json.dumps(server.ask("/openapi/v2")[1]))
    Path("v3").mkdir(exist_ok=True)
    for name in server.ask("/openapi/v3")[1]["paths"]:
        Path("v3", name.replace("/", "-") + ".json").write_text(
            json.dumps(server.ask(f"/openapi/v3/{name}")[1]))
    for name in {model["metadata"].get("namespace", "default") for model in models}:
        server.ask("/api/v1/namespaces", {"metadata": {"name": name}})
        server.ask(f"/api/v1/namespaces/{name}/serviceaccounts", {"metadata": {"name": "default"}})

    # A changed definition would count for the objects that follow it, so those go in a run apart.
    definitions = [model for model in models if model["kind"] == "CustomResourceDefinition"]
    Path("definitions.json").write_text("\n".join(map(json.dumps, definitions)))
    faults: list[str] = []
    counts: Counter[str] = Counter()
    seen: set[Any] = set()
    for group in definitions, [model for model in models if model not in definitions]:
        trials = [(name, changed, server.refusal(model, changed)) for model in group
                  if model["kind"] != "Namespace"
                  for name, changed in [(model["kind"], model), *mistakes(model, seen)]]
        faults += [f"the server refuses an unchanged {name}: {refusal}"
                   for name, _, refusal in trials if refusal and " " not in name]
        # The server would drop an idle connection. The next request opens another.
        server.connection.close()
        for schemas in "v2.json", "v3":
            refused = refused_by_tonyc([each[1] for each in trials], [schemas, "definitions.json"])
            for index, (name, _, refusal) in enumerate(trials):
                if refusal is None and index in refused:
                    faults.append(f"only tonyc refuses, by {schemas}, {name}")
                if refusal and MALFORMED.search(refusal) and index not in refused:
                    faults.append(f"only the server refuses, by {schemas}, {name}: {refusal}")
        counts.update("taken" if refusal is None else "malformed" if MALFORMED.search(refusal)
                      else "invalid" for _, _, refusal in trials)
        for definition in definitions:
            server.ask(server.collection(definition), definition)

    print("\n".join(faults) or f"they agree on {counts['taken']} that are taken and "
          f"{counts['malformed']} that are malformed; {counts['invalid']} fail for other reasons")
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main())
