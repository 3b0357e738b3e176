"""Exported models give the forecasts of `trawl predict`, in ONNX Runtime and in PyTorch."""

import math

import pytest
from harness import Sandbox, code_blocks, run_exports, table, waves

CELLS = ["lstm", "gru", "rnn", "peephole_lstm"]
ROWS = [[level, 1000 + 50 * math.cos(row / 5)] for row, level in enumerate(waves(400))]
PLAIN = {"cell": CELLS, "activation": ["tanh", "relu"], "learning_rate": 0.01}
DEEP = PLAIN | {
    "neurons": {"value": [5, 3]},
    "bidirectional": True,
    "dense": 7,
    "anchor": "none",
    "dropout": 0.1,
}


def write_rows(box: Sandbox, name: str, rows: list[list[float]]) -> str:
    (box.folder / name).write_text("level,volume\n" + "".join(f"{a},{b}\n" for a, b in rows))
    return name


@pytest.mark.parametrize("parameters", [PLAIN, DEEP], ids=["plain", "deep"])
def test_every_cell_forecasts_alike_elsewhere(box: Sandbox, parameters: dict) -> None:
    write_rows(box, "series.csv", ROWS)
    results = box.json("run", box.spec(parameters, {"features": ["volume"]}))
    windows = [ROWS[100:112], ROWS[-12:]]
    files = [write_rows(box, f"window{i}.csv", rows) for i, rows in enumerate(windows)]
    onnx, load, forecast, _ = code_blocks("export.md", "python")
    manual = {"onnx": onnx, "safetensors": load + forecast}

    jobs, expected = [], []
    for trial in results["trials"]:
        chosen = ["--trial", trial["id"]]
        forecasts = [
            [float(row["level"]) for row in table(box.trawl("predict", file, *chosen)[0])]
            for file in files
        ]
        cell, activation = trial["parameters"]["cell"], trial["parameters"]["activation"]
        in_torch = cell == "rnn" or (cell != "peephole_lstm" and activation == "tanh")
        for kind, lines in manual.items():
            folder = box.folder / f"{trial['id']}-{kind}"
            folder.mkdir()
            command = ["export", "--format", kind, "-o", str(folder / f"model.{kind}"), *chosen]
            if kind == "safetensors" and not in_torch:
                assert "--format onnx" in box.trawl(*command, status=2)[1]
                assert not any(folder.iterdir())
                continue
            box.trawl(*command)
            jobs.append(
                {
                    "folder": str(folder),
                    "lines": lines,
                    "given": {"rows": windows},
                    "wanted": "forecast",
                }
            )
            expected.append([pytest.approx(forecast, abs=1e-4) for forecast in forecasts])

    assert len(jobs) == 8 + 4
    assert run_exports(jobs) == expected


def test_the_format_follows_the_extension_and_a_folder_is_no_file(box: Sandbox) -> None:
    box.trawl("run", box.spec())
    assert "last 12 rows of 'level'" in box.trawl("export", "-o", "model.safetensors")[1]
    assert b'"__metadata__"' in (box.folder / "model.safetensors").read_bytes()
    assert "--format" in box.trawl("export", "-o", "model.bin", status=2)[1]
    assert "not a plain file" in box.trawl("export", "--format=onnx", "-o", ".", status=2)[1]
