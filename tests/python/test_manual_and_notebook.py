"""The manual's code and the example notebook run from top to bottom."""

import shutil
import sys
from pathlib import Path
from typing import Any

import nbformat
import pytest
import trawl
from harness import PATIENCE_SECONDS, ROOT, Sandbox, code_blocks
from nbclient import NotebookClient

import scripts


@pytest.fixture(autouse=True)
def jupyter(monkeypatch: pytest.MonkeyPatch, tmp_path: Path) -> None:
    monkeypatch.setenv("PYTHONPATH", str(ROOT / "python"))
    for name in ("IPYTHONDIR", "JUPYTER_RUNTIME_DIR", "JUPYTER_DATA_DIR"):
        monkeypatch.setenv(name, str(tmp_path / name))


def execute(notebook: Any, **options: Any) -> list[Any]:
    """Returns the outputs of all the cells."""
    NotebookClient(notebook, timeout=PATIENCE_SECONDS, **options).execute()
    return [output for cell in notebook.cells for output in cell.get("outputs", [])]


def test_the_code_of_the_manual_runs(box: Sandbox) -> None:
    box.environment["PATH"] = f"{Path(sys.executable).parent}:{box.environment['PATH']}"
    box.start_coordinator()
    box.start_worker("--allow-commands", cores=2)
    server = box.environment.pop("TRAWL_SERVER")
    main = ""
    for block in code_blocks("python.md", "python"):
        if (name := block.split()[1]).endswith(".py"):
            scripts.write(name, scripts.PRELUDE + block)
        else:
            main += block.replace("head:7411", server)
    scripts.run(box, main)
    assert {sweep.state for sweep in trawl.sweeps()} == {"completed"}


def test_the_notebook_runs_and_shows_its_progress() -> None:
    path = shutil.copy(ROOT / "examples" / "tour.ipynb", ".")
    outputs = execute(nbformat.read(path, as_version=4))
    bars = [o.data["text/html"] for o in outputs if o.output_type == "display_data"]
    assert len(bars) >= 2
    assert all(bar.startswith('<progress value="1.000">') for bar in bars)
    assert trawl.sweep("objective").best.metrics["accuracy"] > 0.9
    assert trawl.sweep("frame").verdict.outcome == "better"  # type: ignore[union-attr]


CELL = """
import os, pathlib, signal, time, trawl
HOME = pathlib.Path("..").resolve()
def objective(parameters):
    if parameters["x"] == 2 and not (HOME / "interrupted").exists():
        (HOME / "interrupted").touch()
        os.killpg(int((HOME / "kernel").read_text()), signal.SIGINT)
        time.sleep(1000)
    return 1 / (parameters["x"] - 3)
(HOME / "kernel").write_text(str(os.getpid()))
sweep = trawl.tune(objective, {"x": [1, 2, 3]}, cores=1)
"""


def test_an_interrupted_cell_resumes_in_a_new_kernel() -> None:
    def run_cell() -> list[Any]:
        notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(CELL)])
        outputs = execute(notebook, allow_errors=True)
        nbformat.write(notebook, "work.ipynb")
        return outputs

    assert run_cell()[-1].ename == "Interrupted"
    assert trawl.sweep().state == "paused"
    printed = "".join(output.get("text", "") for output in run_cell())
    assert [sweep.state for sweep in trawl.sweeps()] == ["completed"]
    assert 'in objective\n    return 1 / (parameters["x"] - 3)' in printed
