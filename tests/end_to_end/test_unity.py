"""scripts/unity.py and scripts/tidy.py, on made-up builds."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from harness import PATIENCE_SECONDS, ROOT


def run(script: str, *arguments: Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        [sys.executable, "-B", ROOT / "scripts" / script, *arguments],
        capture_output=True,
        text=True,
        timeout=PATIENCE_SECONDS,
        check=False,
    )


def check(build: Path, *declarations: str) -> subprocess.CompletedProcess[str]:
    """Checks a library that has a unit of one file for each declaration."""
    (build / "Unity").mkdir()
    entries = []
    for number, declaration in enumerate(declarations):
        source, unit = build / f"{number}.cc", build / "Unity" / f"unity_{number}_cxx.cxx"
        source.write_text(f"namespace {{\n\n{declaration}\n\n}}  // namespace\n")
        unit.write_text(f'#include "{source}"\n')
        entries.append({"file": str(unit)})
    (build / "compile_commands.json").write_text(json.dumps(entries))
    return run("unity.py", build)


@pytest.mark.parametrize(
    ("name", "first", "second"),
    [
        ("Half", "int Half(int n) { return n / 2; }", "std::vector<double> Half(double x) {"),
        ("kMost", "constexpr Index kMost = 3;", "constexpr std::array kMost{1, 2};"),
        ("Reader", "class Reader {", "struct Reader : Base {"),
        ("Kind", "using Kind = Rhythm::Kind;", "using Kind = Term::Kind;"),
    ],
)
def test_a_local_name_in_two_files_is_refused(
    tmp_path: Path, name: str, first: str, second: str
) -> None:
    result = check(tmp_path, first, second)
    assert result.returncode == 1
    assert f"0.cc and {tmp_path}/1.cc declare '{name}'" in result.stdout


def test_files_may_repeat_an_alias_and_overload_their_own_functions(tmp_path: Path) -> None:
    alias = "using Json = nlohmann::json;\nusing testing::Eq;\n"
    result = check(tmp_path, alias + "int Half(int n);\ndouble Half(double x);", alias)
    assert (result.returncode, result.stdout) == (0, "")


def test_clang_tidy_does_not_pass_with_nothing_to_check(tmp_path: Path) -> None:
    (tmp_path / "compile_commands.json").write_text("[]")
    result = run("tidy.py", tmp_path, tmp_path)
    assert result.returncode == 1
    assert "compiles no file" in result.stderr
