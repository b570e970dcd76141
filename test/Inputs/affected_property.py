#!/usr/bin/env python3
"""Edit one random value, import, base, local or override of a generated project, for each seed.

-affected must list exactly the components whose full output differs.
"""

import json
import random
import subprocess
import sys
from pathlib import Path
from typing import Any

SECTIONS = "vars,settings,env,providers,metadata,backend_type,backend,command,dependencies"
CATALOGS = [f"catalog/c{i}" for i in range(4)]
NAMES = [f"app{i}" for i in range(5)]
Tree = dict[str, Any]


def value(rng: random.Random, section: str) -> object:
    choices: list[object] = [1, 2, "a", None, [1], [1, 2], {"x": 1}, {"y": {"z": 2}},
                             "{{ .stack }}", "{{ .atmos_component }}",
                             "{{ toJson .locals.k0 }}"]
    if section == "vars":
        choices += ["{{ toJson .settings.k0 }}", '!template {"x": {{ toJson .env.k1 }} }']
    return rng.choice(choices)


def sections(rng: random.Random) -> Tree:
    return {name: {f"k{rng.randrange(3)}": value(rng, name) for _ in range(2)}
            for name in ("vars", "settings", "env") if rng.random() < 0.6}


def bases(rng: random.Random, name: str) -> list[str]:
    earlier = NAMES[:min(2, NAMES.index(name))]
    return rng.sample(earlier, rng.randint(0, len(earlier)))


def imports(rng: random.Random, file: str) -> list[str]:
    earlier = CATALOGS[:CATALOGS.index(file)] if file in CATALOGS else CATALOGS
    return rng.sample(earlier, rng.randint(0, min(2, len(earlier))))


def generate(rng: random.Random) -> Tree:
    project: Tree = {}
    for file in [*CATALOGS, "dev", "qa", "prod"]:
        names = rng.sample(NAMES, 2) + ([] if file in CATALOGS else NAMES[:2])
        project[file] = {"import": imports(rng, file), **sections(rng),
                         "components": {"terraform": {name: sections(rng) for name in names}}}
        if rng.random() < 0.5:
            project[file]["locals"] = {"k0": rng.randrange(2)}
        for name, body in project[file]["components"]["terraform"].items():
            if rng.random() < 0.5:
                body["metadata"] = {"inherits": bases(rng, name)}
    return project


def edit(rng: random.Random, project: Tree) -> None:
    file = rng.choice(list(project))
    name, body = rng.choice(list(project[file]["components"]["terraform"].items()))
    kind = rng.choice(["value", "value", "import", "base", "local", "override"])
    if kind == "import":
        project[file]["import"] = imports(rng, file)
    elif kind == "base":
        body["metadata"] = {"inherits": bases(rng, name)}
    elif kind == "local":
        project[file]["locals"] = {"k0": rng.randrange(2)}
    elif kind == "override":
        project[file]["overrides"] = sections(rng)
    else:
        section = rng.choice(["vars", "settings", "env"])
        owner = rng.choice([project[file], body])
        owner.setdefault(section, {})[f"k{rng.randrange(3)}"] = value(rng, section)


def tonyc(*arguments: str) -> Any:
    return json.loads(subprocess.check_output(["tonyc", "stack", *arguments, "-O", "json"]))


def write_and_resolve(folder: str, project: Tree) -> dict[tuple[str, str], object]:
    for file, content in project.items():
        path = Path(folder, "stacks", file + ".yaml")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(content))
    return {(stack, name): output
            for stack, content in tonyc(folder, "-sections", SECTIONS).items()
            for name, output in content["components"]["terraform"].items()}


def main() -> None:
    seeds = range(int(sys.argv[1]))
    changed = 0
    for seed in seeds:
        rng = random.Random(seed)
        project = generate(rng)
        old = write_and_resolve("old", project)
        edit(rng, project)
        new = write_and_resolve("new", project)
        expected = {key for key in old.keys() | new.keys() if old.get(key) != new.get(key)}
        listed = {(line["stack"], line["component"]) for line in tonyc("new", "-affected", "old")}
        if listed != expected:
            sys.exit(f"seed {seed}: missed {expected - listed}, and added {listed - expected}")
        changed += bool(expected)
    print(f"{changed} of {len(seeds)} edits changed something")
    if not len(seeds) / 4 < changed < len(seeds):
        sys.exit("the edits do not try both outcomes")


if __name__ == "__main__":
    main()
