"""Training frameworks that report through their own W&B loggers. `make test-frameworks` runs it."""

import json
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

import pytest
from harness import Sandbox, table

EPOCHS = 3


@pytest.fixture
def box(tmp_path: Path) -> Iterator[Sandbox]:
    sandbox = Sandbox(tmp_path)
    sandbox.environment["PATH"] = f"{Path(sys.executable).parent}:{sandbox.environment['PATH']}"
    sandbox.environment |= {"HF_HUB_OFFLINE": "1", "WANDB_ERROR_REPORTING": "false"}
    yield sandbox
    sandbox.close()


@pytest.mark.parametrize(
    ("script", "metric"),
    [
        ("with_lightning.py", "val_loss"),
        ("with_keras.py", "epoch/val_loss"),
        ("with_keras_bars.py", "val_loss"),
        ("with_transformers.py", "eval/loss"),
        ("with_tensorboard.py", "charts/loss"),
    ],
)
def test_the_rate_that_learns_wins(box: Sandbox, script: str, metric: str) -> None:
    shutil.copy(Path(__file__).with_name(script), box.folder)
    parameters = {"rate": {"values": [0.0, 0.03]}, "epochs": {"value": EPOCHS}}
    spec = {"program": script, "method": "grid", "metric": metric, "parameters": parameters}
    (box.folder / "sweep.yaml").write_text(json.dumps(spec))

    best, other = box.json("run", "sweep.yaml")["trials"]
    assert (best["state"], other["state"]) == ("completed", "completed")
    assert best["parameters"]["rate"] == 0.03
    assert best["metrics"][metric] < 0.9 * other["metrics"][metric]
    assert len(table(box.trawl("results", "--history")[0])) == 2 * EPOCHS
