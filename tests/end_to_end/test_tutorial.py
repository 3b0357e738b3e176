"""Types the tutorial's commands."""

import shutil
import subprocess
import sysconfig
from pathlib import Path

import pytest
from harness import BIN, Sandbox, code_blocks, table

# It holds a whole default sweep.
PATIENCE_SECONDS = 900


def test_the_tutorial_leads_to_a_report_a_forecast_and_a_model(box: Sandbox) -> None:
    samples = Path(sysconfig.get_path("purelib")) / "vega_datasets" / "_data"
    shutil.copy(samples / "seattle-temps.csv", box.folder)
    (spec,) = code_blocks("tutorial.md", "yaml")
    (box.folder / "sweep.yaml").write_text(spec)
    subprocess.run(
        ["bash", "-euc", "".join(code_blocks("tutorial.md", "sh"))],
        cwd=box.folder,
        env=box.environment | {"PATH": f"{BIN}:{box.environment['PATH']}"},
        check=True,
        timeout=PATIENCE_SECONDS,
    )

    for name, outcome in [("loops", "worse"), ("seattle-temps", "better")]:
        sweep = box.json("results", name)["sweep"]
        assert (sweep["baseline"]["name"], sweep["verdict"]["outcome"]) == ("seasonal", outcome)
    assert sweep["verdict"]["model"] == pytest.approx(0.4, abs=0.1)
    (quoted,) = code_blocks("tutorial.md", "text")
    assert " ".join(quoted.split()) in box.trawl("results", "loops")[0]
    assert "is better than the baseline" in (box.folder / "report.html").read_text()
    forecast = table((box.folder / "forecast.csv").read_text())
    assert [row["time"] for row in forecast] == [f"2011-01-01 0{hour}:00:00" for hour in range(6)]
    for row in forecast:
        assert 35 < float(row["temp-lo-80"]) < float(row["temp"]) < float(row["temp-hi-80"]) < 45
    assert (box.folder / "model.onnx").stat().st_size > 1000
