"""A test format by which lit runs each conformance case as a test of its own."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import lit.Test  # type: ignore[import]

import run


class Cases:
    """Runs a case as it is written and again with -O0, which must make no difference."""

    def getTestsInDirectory(self, suite: Any, folder: tuple[str, ...], settings: Any,
                            config: Any) -> Iterator[Any]:
        for path in sorted(Path(suite.getSourcePath(folder)).iterdir()):
            for case in run.find_cases([path]) if path.is_file() else []:
                test = lit.Test.Test(suite, (*folder, case.name.partition("/")[2]), config)
                test.case = case
                yield test

    def execute(self, test: Any, settings: Any) -> Any:
        binary = f"{test.config.tony_bin}/tonyc"
        for flags in list[str](), ["-O0"]:
            run.add_flags(test.case, flags)
            if verdict := run.run_case(test.case, binary, messages=True):
                return lit.Test.Result(lit.Test.FAIL, f"$ tonyc {test.case.argv}\n{verdict}")
        return lit.Test.Result(lit.Test.PASS)
