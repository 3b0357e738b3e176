"""Runs a build's tests, then prints the count of each kind and what was skipped.

usage: run_tests.py BUILD_DIRECTORY

If the variable CI is set, a test that is skipped for an unexpected reason fails the run.
"""

import os
import re
import shutil
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

# CI may lack the real data, which cannot be redistributed.
EXPECTED_SKIPS = re.compile(r"is absent; TRAWL_TEST_DATA names")

# The kinds of the suites that are not unit tests. CTest's report has the checks that write none.
KINDS = {
    "simulation_test": "simulation",
    "end_to_end": "end to end",
    "python": "Python API",
    "ctest": "other checks",
}
OUTCOMES = ("passed", "failed", "skipped")


@dataclass(frozen=True)
class Result:
    kind: str
    outcome: str
    reason: str = ""


def read_results(folder: Path) -> Iterator[Result]:
    """Reads a folder of JUnit reports, each of which is named for its suite."""
    reports = sorted(folder.glob("*.xml"))
    suites = {report.stem for report in reports}
    for report in reports:
        kind = KINDS.get(report.stem, "unit")
        for case in ElementTree.parse(report).iter("testcase"):
            if report.stem == "ctest" and case.get("name") in suites:
                continue
            if case.find("failure") is not None or case.find("error") is not None:
                yield Result(kind, "failed")
            elif (skip := case.find("skipped")) is not None:
                yield Result(kind, "skipped", " ".join(skip.get("message", "").split()))
            elif case.get("status") in ("notrun", "disabled"):
                yield Result(kind, "skipped", f"{case.get('name')} is disabled")
            else:
                yield Result(kind, "passed")


def summarize(results: list[Result]) -> bool:
    """Prints the counts, and returns whether every skip was expected."""
    counts = Counter((result.kind, result.outcome) for result in results)
    print(f"\n{'tests':<14}" + "".join(f"{outcome:>9}" for outcome in OUTCOMES))
    for kind in ("unit", *KINDS.values()):
        print(f"{kind:<14}" + "".join(f"{counts[kind, outcome]:>9}" for outcome in OUTCOMES))
    reasons = Counter(result.reason for result in results if result.outcome == "skipped")
    for reason, count in reasons.items():
        expected = EXPECTED_SKIPS.search(reason)
        print(f"{count} skipped{'' if expected else ', which CI does not allow'}: {reason}")
    return all(map(EXPECTED_SKIPS.search, reasons))


def main() -> int:
    build = Path(sys.argv[1]).resolve()
    reports = build / "test-reports"
    shutil.rmtree(reports, ignore_errors=True)
    reports.mkdir()
    ctest = ["ctest", "--test-dir", str(build), "--output-on-failure", "--no-tests=error"]
    status = subprocess.call([*ctest, "--output-junit", str(reports / "ctest.xml")])
    skips_were_expected = summarize(list(read_results(reports)))
    return status or int("CI" in os.environ and not skips_were_expected)


if __name__ == "__main__":
    sys.exit(main())
