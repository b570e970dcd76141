#!/usr/bin/env python3
"""Generate layered kustomizations from seeds, and compare tonyc's output with kustomize's.

The two agree if both fail, or if they give the same values in the same order. Each project that
differs is kept in the scratch folder, under its seed.
"""

import argparse
import json
import random
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any, Callable

Tree = dict[str, Any]

NAMES = ["web", "db", "cache"]
NAMESPACES = ["shop", "default", "ops"]
WORDS = ["a", "b", "1", "true", "x=y", "<é>", "$(HOST)", "$$(HOST)/$(PORT)", "long-" * 15]
RBAC = "rbac.authorization.k8s.io"
VERSIONS = {
    "Deployment": "apps/v1", "StatefulSet": "apps/v1", "DaemonSet": "apps/v1", "Job": "batch/v1",
    "CronJob": "batch/v1", "Pod": "v1", "Service": "v1", "ConfigMap": "v1", "Secret": "v1",
    "ServiceAccount": "v1", "Namespace": "v1", "PersistentVolumeClaim": "v1",
    "Role": f"{RBAC}/v1", "ClusterRole": f"{RBAC}/v1", "RoleBinding": f"{RBAC}/v1",
    "ClusterRoleBinding": f"{RBAC}/v1", "Ingress": "networking.k8s.io/v1",
    "HorizontalPodAutoscaler": "autoscaling/v2", "Oven": "example.com/v1",
    "ValidatingWebhookConfiguration": "admissionregistration.k8s.io/v1",
}
TEMPLATES = {"Pod": "", "CronJob": "spec.jobTemplate.spec.template",
             **{kind: "spec.template" for kind in ("Deployment", "StatefulSet", "DaemonSet",
                                                   "Job")}}


def nest(path: str, value: Tree) -> Tree:
    for key in reversed(path.split(".") if path else []):
        value = {key: value}
    return value


class Project:
    """Writes one project. An object is known by its header: its type and first name."""

    def __init__(self, seed: int, root: Path) -> None:
        self.random = random.Random(seed)
        self.root = root
        self.count = 0
        self.variables = ["HOST", "PORT"]

    def pick(self, *choices: Any) -> Any:
        return self.random.choice(choices)

    def chance(self, odds: float) -> bool:
        return self.random.random() < odds

    def some(self, choices: list[Any], least: int = 0, most: int = 2) -> list[Any]:
        return self.random.sample(choices, min(len(choices), self.random.randint(least, most)))

    def maybe(self, odds: float, **fields: Any) -> Tree:
        return {key: value for key, value in fields.items() if self.chance(odds)}

    def name(self) -> str:
        return str(self.pick(*NAMES))

    def pairs(self) -> Tree:
        return {key: self.pick(*WORDS) for key in self.some(["app", "tier", "x.io/y"], 1)}

    def write(self, folder: Path, *documents: Any) -> str:
        self.count += 1
        name = f"f{self.count}.yaml"
        (folder / name).write_text("\n---\n".join(json.dumps(d) for d in documents) + "\n")
        return name

    # Objects

    def ports(self, key: str) -> list[Tree]:
        return [{key: port, **self.maybe(0.5, protocol="TCP", name=self.name())}
                for port in self.some([80, 443, 53], 1, 3)]

    def container(self, name: str, in_patch: bool) -> Tree:
        def variable(key: str) -> Tree:
            source = {self.pick("configMapKeyRef", "secretKeyRef"): {"name": self.name(),
                                                                     "key": "k"}}
            return {"name": key, **self.pick({"value": self.pick(*WORDS)}, {"valueFrom": source},
                                             {"$patch": "delete"} if in_patch else {})}

        image = self.pick("till", "r.io:5000/till", "proxy") + self.pick("", ":1", "@sha256:ab")
        return {"name": name, **self.maybe(
            0.5, image=image, args=self.some(WORDS), ports=self.ports("containerPort"),
            env=[variable(key) for key in self.some(list("ABC"), 1, 3)],
            envFrom=[{self.pick("configMapRef", "secretRef"): {"name": self.name()}}])}

    def pod(self, in_patch: bool) -> Tree:
        volumes = [{"configMap": {"name": self.name()}}, {"secret": {"secretName": self.name()}},
                   {"persistentVolumeClaim": {"claimName": self.name()}}]
        return {"containers": [self.container(n, in_patch) for n in self.some(NAMES, 1)],
                **self.maybe(0.4, initContainers=[self.container("init", in_patch)],
                             serviceAccountName=self.name(),
                             imagePullSecrets=[{"name": self.name()}],
                             volumes=[{"name": n, **self.pick(*volumes)} for n in self.some(NAMES)],
                             nodeSelector=self.pick(self.pairs(), None))}

    def body(self, kind: str, in_patch: bool = False) -> Tree:
        place = {"name": self.name(), **self.maybe(0.7, namespace=self.pick(*NAMESPACES))}
        if kind in TEMPLATES:
            return nest(TEMPLATES[kind], {"spec": self.pod(in_patch)})
        if kind.endswith("Binding"):
            return {"roleRef": {"apiGroup": RBAC, "kind": self.pick("Role", "ClusterRole"),
                                "name": self.name()},
                    "subjects": [{"kind": "ServiceAccount", **place},
                                 {"kind": "ServiceAccount", "name": "default"}]}
        bodies: dict[str, Tree] = {
            "Service": {"spec": {"ports": self.ports("port"),
                                 **self.maybe(0.5, selector=self.pairs())}},
            "ConfigMap": {"data": self.pairs()},
            "Role": {"rules": [{"resourceNames": self.some(NAMES)}]},
            "Ingress": {"spec": {"tls": [{"secretName": self.name()}],
                                 "defaultBackend": {"service": {"name": self.name()}}}},
            "HorizontalPodAutoscaler": {"spec": {"scaleTargetRef": {"kind": "Deployment",
                                                                    "name": self.name()}}},
            "ValidatingWebhookConfiguration": {"webhooks": [{"name": self.name(),
                                                             "clientConfig": {"service": place}}]},
            "Oven": {"spec": {"recipe": self.name(), "key": {"name": self.name()}, "runner": "till",
                              "trays": [{"slot": s, **self.pairs()} for s in self.some(NAMES)]}},
        }
        return bodies.get(kind, {})

    def header(self, kind: str) -> Tree:
        return {"apiVersion": VERSIONS[kind], "kind": kind,
                "metadata": {"name": self.name(),
                             **self.maybe(0.2, namespace=self.pick(*NAMESPACES))}}

    def whole(self, header: Tree, in_patch: bool = False) -> Tree:
        marks = self.maybe(0.3, labels=self.pairs(), annotations=self.pairs(),
                           finalizers=self.some(NAMES, 1))
        if self.chance(0.03):
            marks["annotations"] = {"config.kubernetes.io/local-config": "true"}
        return {**header, "metadata": {**header["metadata"], **marks},
                **self.body(header["kind"], in_patch)}

    # Fields

    def selector(self, header: Tree) -> Tree:
        name = self.pick(header["metadata"]["name"], "w.*|db")
        return {"kind": header["kind"], **self.maybe(0.5, name=name),
                **self.maybe(0.1, namespace=self.pick(*NAMESPACES), version="v1",
                             labelSelector=self.pick("app", "!tier", "app in (a,b)", "tier!=a"),
                             annotationSelector="app=a")}

    def operations(self) -> list[Tree]:
        return self.some([
            {"op": "add", "path": "/metadata/labels", "value": self.pairs()},
            {"op": self.pick("add", "replace"), "path": "/extra", "value": [1, {"a": None}]},
            {"op": "copy", "from": "/metadata/name", "path": "/self"},
            self.pick({"op": "replace", "path": "/metadata/name", "value": self.name() + "2"},
                      {"op": "add", "path": "/metadata/annotations/x.io~1z", "value": 1})], 1)

    def patch(self, folder: Path, header: Tree) -> Tree:
        if self.chance(0.3):
            return {"target": self.selector(header), "patch": json.dumps(self.operations())}
        patch = {**header, "$patch": "delete"} if self.chance(0.05) else self.whole(header, True)
        entry = self.pick({"path": self.write(folder, patch)}, {"patch": json.dumps(patch)})
        return {**entry, **self.maybe(0.4, target=self.selector(header)),
                **self.maybe(0.1, options={"allowNameChange": True})}

    def options(self) -> Tree:
        return self.maybe(0.3, labels=self.pairs(), annotations=self.pairs(), immutable=True,
                          disableNameSuffixHash=self.chance(0.5))

    def generator(self, folder: Path, kind: str, known: list[Tree]) -> Tree:
        header = self.header(kind)
        old = [h for h in known if (h["kind"],
                                    h["metadata"]["name"]) == (kind, header["metadata"]["name"])]
        if not old:
            known.append(header)
        (folder / "a.env").write_bytes(b"# hours\n  E=\"1\"\r\n\nF\n")
        (folder / "a.bin").write_bytes(b"\xff\x00" * 40)
        return {**(old[0] if old else header)["metadata"],
                **({"behavior": self.pick("merge", "replace")} if old else {}),
                **self.maybe(0.3 if kind == "Secret" else 0, type="x.io/key"),
                **self.maybe(0.5, literals=[f"{k}={v}" for k, v in self.pairs().items()]),
                **self.maybe(0.2, envs=["a.env"], options=self.options(),
                             files=self.some(["a.bin", "key=a.env"]))}

    def replacement(self, source: Tree, target: Tree) -> Tree:
        paths = ["metadata.labels.[x.io/y]", "metadata.annotations.copy", "list.0",
                 "list.[name=a].v"]
        if target["kind"] in TEMPLATES:
            start = (TEMPLATES[target["kind"]] + ".spec.containers.").lstrip(".")
            paths += [start + "*.image", start + "[name=web].env.[name=A].value"]
        part = {"delimiter": self.pick("-", ":"), "index": self.pick(-1, 0, 1, 5)}
        return {"source": {"kind": source["kind"], "name": source["metadata"]["name"],
                           **self.maybe(0.2, fieldPath="kind", options={"delimiter": "e"})},
                "targets": [{"select": self.selector(target), "fieldPaths": [self.pick(*paths)],
                             "options": {"create": self.chance(0.95), **self.pick({}, part)},
                             **self.maybe(0.2, reject=[{"name": self.name()}])}]}

    def image(self) -> Tree:
        return {"name": self.pick("till", "r.io:5000/till", "pro.*"),
                **self.maybe(0.4, newName="mirror/till", newTag="v2", digest="sha256:cd",
                             tagSuffix="-x")}

    def many_images(self) -> list[Tree]:
        """Enough entries to be indexed. A later one may name what an earlier one made."""
        names = ["till", "t.ll", "till:1", "r.io:5000/till", "mirror/till", "pro.*", "a|proxy", "b"]
        return [{"name": self.pick(*names),
                 **self.maybe(0.4, newName=self.pick("mirror/till", "b"), newTag=f"v{n}")}
                for n in range(14)]

    def many_targets(self) -> list[Tree]:
        """Enough patches to be indexed. Each leaves a mark, which a later one may choose by."""
        marks = ["app", "app=1", "app in (a,b)", "tier=true", "x.io/y,!app", "by=p0", "by=p3"]
        names = ["w.b", ".-web", "c.*|db", "(a-)?db.*"]
        return [{"target": self.pick({"name": self.pick(*names)}, {"name": self.name()},
                                     {"labelSelector": self.pick(*marks)},
                                     {"annotationSelector": self.pick(*marks)},
                                     {"namespace": self.pick(*NAMESPACES, "s.*")}),
                 "patch": json.dumps({"kind": "Any", "metadata": {"name": "any", self.pick(
                     "labels", "annotations"): {"by": f"p{n}", f"p{n}": "a"}}})}
                for n in range(24)]

    def plugin(self) -> Tree:
        def specs(path: str) -> list[Tree]:
            return [{"path": path, "create": True, **self.maybe(0.3, kind="Service")}]

        kind, fields = self.pick(
            ("PrefixSuffix", {"prefix": "p-", "suffix": "-s",
                              "fieldSpecs": specs("metadata/name")}),
            ("Label", {"labels": self.pairs(), "fieldSpecs": specs("metadata/labels")}),
            ("Annotations", {"annotations": self.pairs(), "fieldSpecs": specs("spec/notes")}),
            ("ImageTag", {"imageTag": self.image()}),
            ("ValueAdd", {"targets": [{"fieldPath": "metadata/labels/folder"}]}),
            ("Namespace", {"unsetOnly": self.chance(0.5), "fieldSpecs": specs("metadata/namespace"),
                           "setRoleBindingSubjects": self.pick("none", "allServiceAccounts")}))
        return {"apiVersion": "builtin", "kind": kind + "Transformer",
                "metadata": {"name": "t", "namespace": "ops"}, **fields}

    def fields(self, folder: Path, known: list[Tree]) -> Tree:
        """Returns some of the fields that work on the objects `known`."""
        def one() -> Tree:
            return self.random.choice(known)

        def variable() -> Tree:
            header = one()
            return {"name": self.variables.pop(), **self.maybe(0.3, fieldref={"fieldPath": "kind"}),
                    "objref": {"apiVersion": header["apiVersion"], "kind": header["kind"],
                               "name": header["metadata"]["name"]}}

        def oven(path: str) -> list[Tree]:
            return [{"kind": "Oven", "path": path}]

        definitions = {"v1.Oven": {"Schema": {"properties": {
            "apiVersion": {}, "kind": {}, "metadata": {}, "spec": {"$ref": "v1.Spec"}}}},
            "v1.Spec": {"Schema": {"properties": {"key": {
                "x-kubernetes-object-ref-api-version": "v1",
                "x-kubernetes-object-ref-kind": "Secret"}}}}}
        scaled = [h["metadata"]["name"] for h in known
                  if h["kind"] in ("Deployment", "StatefulSet")]
        makers: list[tuple[str, float, Callable[[], Any]]] = [
            ("configMapGenerator", 0.4, lambda: [self.generator(folder, "ConfigMap", known)]),
            ("secretGenerator", 0.3, lambda: [self.generator(folder, "Secret", known)]),
            ("generatorOptions", 0.1, self.options),
            ("namespace", 0.25, lambda: self.pick(*NAMESPACES)),
            ("namePrefix", 0.4, lambda: self.pick("a-", "b-")),
            ("nameSuffix", 0.2, lambda: self.pick("-y", "-z")),
            ("commonLabels", 0.2, self.pairs),
            ("commonAnnotations", 0.2, self.pairs),
            ("labels", 0.2, lambda: [{"pairs": self.pairs(), **self.maybe(
                0.4, includeSelectors=True, includeTemplates=True,
                fields=[{"kind": "Oven", "path": "spec/marks", "create": True}])}]),
            ("images", 0.3, lambda: [self.image()]),
            ("images", 0.1, self.many_images),
            ("replicas", 0.3, lambda: [{"name": n, "count": 3} for n in self.some(scaled)]),
            ("patches", 0.5, lambda: [self.patch(folder, h) for h in self.some(known, 1, 3)]),
            ("patches", 0.1, self.many_targets),
            ("patchesStrategicMerge", 0.15, lambda: [self.write(folder, self.whole(one(), True))]),
            ("patchesJson6902", 0.1, lambda: [{"path": self.write(folder, self.operations()),
                                               "target": {**self.selector(one()),
                                                          "name": self.name()}}]),
            ("replacements", 0.15, lambda: [self.replacement(one(), h)
                                            for h in self.some(known, 1)]),
            ("vars", 0.1 if self.variables else 0, lambda: [variable()]),
            ("crds", 0.1, lambda: [self.write(folder, definitions)]),
            ("configurations", 0.15, lambda: [self.write(folder, {
                "nameReference": [{"kind": "ConfigMap", "fieldSpecs": oven("spec/recipe")}],
                "images": oven("spec/runner"), "varReference": oven("spec/trays/app")})]),
            ("transformers", 0.15, lambda: [self.write(folder, self.plugin())]),
            ("generators", 0.05, lambda: [self.write(folder, {
                "apiVersion": "builtin", "kind": "ConfigMapGenerator",
                "metadata": {"name": folder.name}, "literals": ["k=v"]})]),
        ]
        return {key: make() for key, odds, make in makers if self.chance(odds)}

    # Layers

    def layer(self, name: str, bases: list[str], known: list[Tree], own: Tree) -> None:
        """Writes a kustomization over `bases`, and adds its objects to `known`."""
        folder = self.root / name
        folder.mkdir(parents=True)
        taken = {(h["kind"], h["metadata"]["name"]) for h in known}
        new = [self.header(kind) for kind in self.some(list(VERSIONS), 0 if known else 4, 2
                                                       if known else 12)]
        new = [h for h in new if (h["kind"], h["metadata"]["name"]) not in taken]
        known += new
        lists = {"resources": [self.write(folder, *map(self.whole, new))]}
        lists.setdefault(self.pick("resources", "resources", "bases"), []).extend(f"../{b}"
                                                                                  for b in bases)
        if "kind" not in own and self.chance(0.2):
            self.layer(name + "-part", [], known, {"kind": "Component"})
            lists["components"] = [f"../{name}-part"]
        fields = {**lists, **self.fields(folder, known), **own}
        (folder / "kustomization.yaml").write_text(json.dumps(fields))

    def tenant(self, name: str, base: str) -> str:
        own = {self.pick("namePrefix", "nameSuffix"): name,
               **self.maybe(0.3, namespace=self.pick(name, "shop"))}
        (self.root / name).mkdir()
        (self.root / name / "kustomization.yaml").write_text(json.dumps(
            {"resources": [f"../{base}"], **self.maybe(0.2, namePrefix="a-"), **own}))
        return name

    def make(self) -> Path:
        known: list[Tree] = []
        self.layer("base", [], known, {})
        bases = ["base"]
        if self.chance(0.3):
            # A diamond: two layers over one base, told apart by a prefix or a namespace.
            bases = ["east", "west"]
            key = self.pick("namePrefix", "nameSuffix", "namespace")
            for side in bases:
                self.layer(side, ["base"], list(known), {key: side})
            known = []
        elif self.chance(0.15):
            # Many tenants of one base, some of them two layers deep.
            bases = [self.tenant(f"t{n}", self.tenant(f"in{n}", "base") if self.chance(0.3)
                                 else "base") for n in range(12)]
            known = []
        elif self.chance(0.5):
            self.layer("middle", bases, known, {})
            bases = ["middle"]
        trays = {"type": "array", "items": {}, "x-kubernetes-patch-merge-key": "slot",
                 "x-kubernetes-patch-strategy": "merge"}
        schema = {"definitions": {"Oven": {
            "x-kubernetes-group-version-kind": [{"group": "example.com", "version": "v1",
                                                 "kind": "Oven"}],
            "properties": {"spec": {"properties": {"trays": trays}}}}}}
        own = self.maybe(0.1, sortOptions={"order": "fifo"}, openapi={"path": "api.json"},
                         buildMetadata=self.some(
            ["originAnnotations", "transformerAnnotations", "managedByLabel"], 1))
        self.layer("top", bases, known, own)
        (self.root / "top" / "api.json").write_text(json.dumps(schema))
        return self.root / "top"


def values(tonyc: str, *command: str) -> list[Any] | None:
    """Runs a command that prints YAML. Returns its documents, or None if it fails."""
    done = subprocess.run(command, capture_output=True)
    # kustomize refuses some duplicates by panicking, which tonyc must never do.
    if done.returncode not in (0, 1) and command[0] == tonyc:
        return [f"status {done.returncode}"]
    if done.returncode:
        return None
    text = subprocess.run([tonyc, "view", "-I", "yaml", "-O", "json"], input=done.stdout,
                          capture_output=True, check=True).stdout.decode()
    documents = []
    while text := text.lstrip():
        document, end = json.JSONDecoder().raw_decode(text)
        documents.append(document)
        text = text[end:]
    return documents


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tonyc")
    parser.add_argument("scratch", type=Path)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=100)
    args = parser.parse_args()

    built = refused = 0
    for seed in range(args.first, args.first + args.count):
        root = args.scratch / str(seed)
        shutil.rmtree(root, ignore_errors=True)
        top = str(Project(seed, root).make())
        wanted = values(args.tonyc, "kustomize", "build", top)
        if wanted != values(args.tonyc, args.tonyc, "build", top):
            print(f"seed {seed} differs: {top}", flush=True)
            continue
        built, refused = built + (wanted is not None), refused + (wanted is None)
        shutil.rmtree(root)
    print(f"{built} agree, {refused} are refused alike, {args.count - built - refused} differ")
    # If most were refused, the comparison would show little.
    return 0 if built + refused == args.count and built > refused else 1


if __name__ == "__main__":
    sys.exit(main())
