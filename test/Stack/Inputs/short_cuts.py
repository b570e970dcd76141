"""Usage: short_cuts.py SEEDS TONYC [OTHER]

Writes random projects with long lists and wide maps, and compares their output
with that under -stats, or with that of the program OTHER.
"""

import random
import subprocess
import sys
import tempfile
from pathlib import Path

SCALARS = ["1", "x", "null", "''", "!unset", "'{{ .atmos_component }}'", "[1]", "[2, 3]"]
AWKWARD = ["!append [4]", "!key(n) [{n: 1, a: 1}, {n: 2}]", "!key(n) [{n: 2, b: 1}]",
           "!template '{\"t\": 1}'", "!template '[5]'", "!template '6'", "{a: 1}", "{b: {c: 2}}"]
IMPORTS = ["", "mixins/a", "mixins/*", "'mixins/{{ .settings.pick.name }}'"]
WIDE = ", ".join(f"w{i}: {i}" for i in range(70))


class Project:
    def __init__(self, seed: int) -> None:
        self.draw = random.Random(seed)
        # Tame projects take every short cut, and the others must see where not to.
        self.wildness = [0.0, 0.03, 0.3][seed % 3]

    def rarely(self, text: str) -> list[str]:
        return [text] if self.draw.random() < self.wildness else []

    def value(self) -> str:
        return self.draw.choice(AWKWARD if self.draw.random() < self.wildness else SCALARS)

    def mapping(self, more: str = "") -> str:
        entries = [f"{key}: {self.value()} " for key in self.draw.sample("pqrs", 2)]
        entries += self.rarely("m: null") or [f"m: {{k{self.draw.randrange(9)}: 1}}"]
        return "{" + ", ".join(entries + ([more] if more else [])) + "}"

    def component(self, number: int) -> str:
        stage = "".join(self.rarely("stage: other"))
        parts = [f"vars: {self.mapping(stage)}",
                 "env: {L: '{{ toJson .locals.m }}{{ .locals.w3 }}{{ .settings.w4 }}'}"]
        if number:
            bases = [f"c{number - 1}"] + self.rarely(f"c{self.draw.randrange(min(number, 3))}")
            parts.append(f"metadata: {{inherits: [{', '.join(bases)}]}}")
        if self.draw.random() < 0.3:
            parts.append(f"overrides: {{vars: {self.mapping()}}}")
        parts += self.rarely(f"locals: {{w3: own, m: {{c{number}: 1}}}}")
        parts += self.rarely("command: " + self.draw.choice(["tofu", "null", "''"]))
        strategy = self.draw.choice(["append", "merge"])
        parts += self.rarely(f"settings: {{w4: own, list_merge_strategy: {strategy}}}")
        return f"c{number}: {{{', '.join(parts)}}}"

    def catalog_file(self, number: int) -> str:
        mentions = [self.component(number)]
        mentions += self.rarely(f"c{number - 1}: {{}}") if number else []
        imports = self.draw.choice(IMPORTS)
        return (f"import: [{imports}]\nlocals: {{m: {{file: {number}}}, {WIDE}}}\n"
                f"settings: {{pick: {{k{number}: 1, name: {self.draw.choice(['a', 'b'])}}}}}\n"
                f"overrides: {{vars: {self.mapping()}}}\n"
                f"components: {{terraform: {{{', '.join(mentions)}}}}}\n")

    def write(self, root: Path) -> None:
        name = self.draw.choice(["name_pattern: '{stage}'", "name_template: 'x{{ .vars.stage }}'"])
        imports = [f"catalog/{i:02}" for i in range(20)]
        imports.append(self.draw.choice(["catalog/2*", "catalog/20"]))
        files = {
            "atmos.yaml": (f"stacks: {{{name}, included_paths: [top]}}\n"
                           "templates: {settings: {enabled: true}}\n"),
            "stacks/base.yaml": "vars: {one: a}\nsettings: {pick: {name: '{{ .vars.one }}'}}\n",
            "stacks/top.yaml": (f"import: [base, {', '.join(imports)}]\n"
                                f"vars: {self.mapping('stage: dev')}\n"
                                f"settings: {{{WIDE}}}\noverrides: {{env: {{TOP: 1}}}}\n"
                                "components: {terraform: {c3: {}, c15: {}}}\n"),
        }
        files |= {f"stacks/mixins/{key}.yaml": f"overrides: {{vars: {self.mapping()}}}\n"
                  for key in "ab"}
        files |= {f"stacks/catalog/{i:02}.yaml": self.catalog_file(i) for i in range(24)}
        for path, text in files.items():
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            (root / path).write_text(text)


def output(root: str, *command: str) -> tuple[int, str]:
    done = subprocess.run([*command, "stack", "-sections", "all"], cwd=root,
                          capture_output=True, text=True)
    return done.returncode, done.stdout


def main() -> None:
    seeds, tonyc = int(sys.argv[1]), sys.argv[2]
    resolved = 0
    for seed in range(seeds):
        with tempfile.TemporaryDirectory() as root:
            Project(seed).write(Path(root))
            quick = output(root, tonyc)
            if quick != output(root, *(sys.argv[3:] or [tonyc, "-stats"])):
                sys.exit(f"the outputs differ for the seed {seed}")
            resolved += quick[0] == 0
    print(f"{resolved} of {seeds} projects resolved")
    if resolved < seeds / 2:
        sys.exit("too few projects resolve for this to show anything")


if __name__ == "__main__":
    main()
