"""Settings for lit. Run the tests through the build folder: lit.py -sv build/test[/LIB]."""

import os
import shlex
import shutil
import sys
from pathlib import Path

import lit.formats

config = globals()["config"]
tests = Path(__file__).parent

config.name = "tonyc"
config.test_format = lit.formats.ShTest(execute_external=True)
config.test_source_root = str(tests)
config.suffixes = [".test"]
config.excludes = ["Inputs", "unit"]

# scripts/test installs the programs that tonyc is tried with into build/programs.
programs = str(tests.parent / "build" / "programs" / "bin")
path = os.pathsep.join([config.tony_bin, config.llvm_bin, os.environ["PATH"], programs])
config.environment.update(PATH=path, TZ="UTC", PYTHONDONTWRITEBYTECODE="1",
                          AWS_EC2_METADATA_DISABLED="true")

for feature, program in [("tofu", "tofu"), ("seaweedfs", "weed"), ("helm", "helm"),
                         ("kustomize", "kustomize"), ("moto", "moto_server"), ("aws", "aws"),
                         ("kube-apiserver", "kube-apiserver"), ("neovim", "nvim")]:
    if shutil.which(program, path=path):
        config.available_features.add(feature)
if config.tony_sanitize:
    config.available_features.add("sanitizers")

python = shlex.quote(sys.executable)
inputs = shlex.quote(str(tests / "Inputs"))
config.substitutions += [
    ("%python", python),
    ("%examples", shlex.quote(str(tests.parent / "examples"))),
    ("%build", shlex.quote(config.tony_build)),
    # A sanitizer reserves far more address space than it uses.
    ("%limit-memory", "true" if config.tony_sanitize else "ulimit -v 4194304"),
    ("%neovim", "env STEPS=%s XDG_CACHE_HOME=%t.cache XDG_STATE_HOME=%t.cache nvim --headless -n "
                "-i NONE -u %S/../../editors/neovim/tonyc.lua -S %S/Inputs/drive.lua < /dev/null"),
    ("%with-http", f"{python} {inputs}/with_http.py"),
    ("%with-redis", f"{python} {inputs}/with_redis.py"),
    ("%with-state-server", f"{python} {inputs}/with_state_server.py"),
    # An aws of version 1, which cannot export credentials, may be on the PATH.
    ("%with-moto", f'env PATH={shlex.quote(programs)}:"$PATH" {python} {inputs}/with_moto.py'),
    ("%with-stand-in", f"{python} {inputs}/with_stand_in.py"),
    ("%with-seaweedfs", f"{python} {inputs}/with_seaweedfs.py"),
]
