"""Writes each benchmark job in the language of each tool that can do it."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

Commands = dict[str, list[str]]


def write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def block(value: Any, indent: str = "") -> str:
    """Block YAML for nested dicts and lists of dicts, whose scalars are plain."""
    if isinstance(value, list):
        return "".join(f"{indent}- {block(item, indent + '  ').lstrip()}" for item in value)
    lines = []
    for key, child in value.items():
        if isinstance(child, (dict, list)):
            lines.append(f"{indent}{key}:\n{block(child, indent + '  ' * isinstance(child, dict))}")
        else:
            lines.append(f"{indent}{key}: {child}\n")
    return "".join(lines)


def objects(
    name: str, image: str, replicas: object, namespace: str | None = None
) -> list[dict[str, Any]]:
    metadata = {"name": name, "labels": {"app": name}} | (
        {"namespace": namespace} if namespace else {}
    )
    container = {
        "name": "main",
        "image": image,
        "ports": [{"containerPort": 8080}],
        "env": [{"name": f"OPTION_{n}", "value": f"{name}-{n}"} for n in range(5)],
    }
    pod = {"metadata": {"labels": {"app": name}}, "spec": {"containers": [container]}}
    return [
        {
            "apiVersion": "apps/v1",
            "kind": "Deployment",
            "metadata": metadata,
            "spec": {
                "replicas": replicas,
                "selector": {"matchLabels": {"app": name}},
                "template": pod,
            },
        },
        {
            "apiVersion": "v1",
            "kind": "Service",
            "metadata": metadata,
            "spec": {"selector": {"app": name}, "ports": [{"port": 80, "targetPort": 8080}]},
        },
    ]


def stream(documents: list[dict[str, Any]]) -> str:
    return "---\n".join(map(block, documents))


def services(folder: Path, count: int) -> Commands:
    """Give each service a namespace, a number of replicas and its own image."""
    names = [f"app{n}" for n in range(count)]
    for name in names:
        write(folder / f"src/{name}.yaml", stream(objects(name, name, 1)))
        write(folder / f"src/{name}.libsonnet", json.dumps(objects(name, name, 1)))
        write(
            folder / f"chart/templates/{name}.yaml",
            stream(
                objects(
                    name,
                    f"{{{{ .Values.registry }}}}/{name}:v2",
                    "{{ .Values.replicas }}",
                    "{{ .Values.space }}",
                )
            ),
        )

    values = {"space": "live", "registry": "example.com", "replicas": 4}
    patches = [
        {"match": "null", "patch": {"metadata": {"namespace": ".[space]"}}},
        {"match": {"kind": "Deployment"}, "patch": {"spec": {"replicas": ".[replicas]"}}},
    ]
    for name in names:
        containers = f'!key(name) [{{name: main, image: "$[registry]/{name}:v2"}}]'
        patches.append(
            {
                "match": {"kind": "Deployment", "metadata": {"name": name}},
                "patch": {"spec": {"template": {"spec": {"containers": containers}}}},
            }
        )
    write(
        folder / "build.tony",
        block({"build": {"env": values, "sources": [{"dir": "src"}], "patches": patches}}),
    )

    write(
        folder / "kustomization.yaml",
        json.dumps(
            {
                "namespace": "live",
                "resources": [f"src/{name}.yaml" for name in names],
                "replicas": [{"name": name, "count": 4} for name in names],
                "images": [
                    {"name": name, "newName": f"example.com/{name}", "newTag": "v2"}
                    for name in names
                ],
            }
        ),
    )
    write(folder / "chart/Chart.yaml", "apiVersion: v2\nname: bench\nversion: 1.0.0\n")
    write(folder / "chart/values.yaml", block(values))
    imports = ", ".join(f"(import 'src/{name}.libsonnet')" for name in names)
    write(
        folder / "main.jsonnet",
        f"""[
  doc + {{metadata+: {{namespace: 'live'}}}} + (if doc.kind != 'Deployment' then {{}} else {{
    spec+: {{replicas: 4, template+: {{spec+: {{containers:
      [c + {{image: 'example.com/%s:v2' % doc.metadata.name}} for c in super.containers]}}}}}}}})
  for doc in std.flattenArrays([{imports}])]""",
    )
    return {
        "o": ["o", "-y", "build", "."],
        "kustomize": ["kustomize", "build", "."],
        "helm": ["helm", "template", "bench", "chart"],
        "jsonnet": ["jsonnet", "-y", "main.jsonnet"],
    }


def kustomization(folder: Path) -> Commands:
    """An overlay on twenty bases with generated configuration, which both tools run as it is."""
    names = [f"app{n}" for n in range(20)]
    for name in names:
        documents = objects(name, name, 1)
        container = documents[0]["spec"]["template"]["spec"]["containers"][0]
        container["envFrom"] = [{"configMapRef": {"name": name}}]
        write(folder / f"bases/{name}/objects.yaml", stream(documents))
        write(
            folder / f"bases/{name}/kustomization.yaml",
            f"resources: [objects.yaml]\nconfigMapGenerator: [{{name: {name}, literals: [A=b]}}]\n",
        )
        pod = {"spec": {"containers": [{"name": "main", "resources": {"limits": {"cpu": "250m"}}}]}}
        patch = {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": name}}
        write(folder / f"patches/{name}.yaml", block(patch | {"spec": {"template": pod}}))
    overlay = {
        "namespace": "live",
        "namePrefix": "live-",
        "labels": [{"pairs": {"stage": "live"}, "includeSelectors": True}],
        "resources": [f"bases/{name}" for name in names],
        "patches": [{"path": f"patches/{name}.yaml"} for name in names],
        "images": [{"name": name, "newTag": "v2"} for name in names],
    }
    write(folder / "kustomization.yaml", json.dumps(overlay))
    return {"kustomize": ["kustomize", "build", "."]}


def computed(folder: Path, values: list[str]) -> Commands:
    write(folder / "build.tony", "build:\n  env:\n    step: 3\n  sources:\n  - dir: src\n")
    write(
        folder / "src/values.tony",
        "!eval\n" + "".join(f"v{n}: '.[{value}]'\n" for n, value in enumerate(values)),
    )
    return {"o": ["o", "-y", "build", "."]}


def expressions(folder: Path) -> Commands:
    """Evaluate many small expressions, each of them once."""
    ns = range(10_000)
    fields = "".join(f"v{n}: if step > 2 then 'port-' + ({n} * step) else 'none',\n" for n in ns)
    write(folder / "main.jsonnet", f"local step = 3; {{\n{fields}}}\n")
    values = [f'step > 2 ? "port-" + string({n} * step) : "none"' for n in ns]
    return computed(folder, values) | {"jsonnet": ["jsonnet", "main.jsonnet"]}


def loops(folder: Path) -> Commands:
    """Filter, map and add up a million numbers. jsonnet 0.18 is too slow at this to wait for."""
    return computed(
        folder, [f"sum(map(filter(1..50000, # % step == 0), # + {n}))" for n in range(20)]
    )


def mixed(folder: Path) -> Commands:
    """Loops whose bodies divide, use floats, call builtins, and build strings and mappings."""
    kinds = [
        "count(1..10000, # / step < {n})",
        "int(sum(map(1..10000, floor(# * 0.25) + {n}.5)))",
        "sum(map(1..10000, max(abs({n} - #), step)))",
        'count(map(1..10000, "svc-" + string(# + {n})), upper(#) contains "C-7")',
        "len(filter(map(1..10000, ({{port: # + {n}, tls: # % 2 == 0}})), #.tls && #.port > 80))",
        "findIndex(map(1..10000, # * step), # > 29000 + {n})",
    ]
    return computed(folder, [kind.format(n=n) for n in range(10) for kind in kinds])


JOBS: dict[str, Callable[[Path], Commands]] = {
    "5 services": lambda folder: services(folder, 5),
    "100 services": lambda folder: services(folder, 100),
    "kustomization": kustomization,
    "expressions": expressions,
    "loops": loops,
    "mixed expressions": mixed,
}
