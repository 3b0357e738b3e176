"""Each task with classes learns, and its winner can be used."""

import collections
import math
from pathlib import Path

import pytest
from browser import Browser
from harness import ENDLESS, Json, Sandbox, code_blocks, metrics_by_point, run_exports, table

FAST = {"neurons": 16, "learning_rate": 0.02, "batch_size": 8, "clip_norm": 1}
WORDS = FAST | {"embedding": 8, "window": 12, "epochs": 4}
BARS = {
    "filters": 4,
    "layers": 2,
    "neurons": 8,
    "learning_rate": 0.01,
    "batch_size": 8,
    "epochs": 12,
}

# The task, its data and its parameters.
CASES = {
    "sequences": ("classify", {"path": "waves.ts"}, FAST | {"epochs": 15}),
    "pooled": (
        "classify",
        {"path": "waves.npz"},
        FAST | {"epochs": 15, "pooling": "mean", "bidirectional": True, "dense": 8, "cell": "gru"},
    ),
    "sounds": ("classify", {"path": "tones"}, FAST | {"epochs": 5}),
    "pieces": ("label", {"path": "switches", "target": "on"}, FAST | {"epochs": 6, "window": 10}),
    "whole": (
        "label",
        {"path": "switches.mat"},
        FAST | {"epochs": 30, "window": 0, "cell": "peephole_lstm", "batch_size": 2},
    ),
    "images": (
        "image",
        {"path": "bars", "size": 16},
        BARS | {"flip": True, "zoom": 0.1, "shear": 0.1},
    ),
}


def sweep(box: Sandbox, samples: Path, task: str, data: Json, parameters: Json, **keys) -> Json:
    return box.json(
        "run", box.task_spec(task, data | {"path": str(samples / data["path"])}, parameters, **keys)
    )


def accuracy(rows: list[dict[str, str]]) -> float:
    return sum(row["class"] == row["actual"] for row in rows) / len(rows)


@pytest.mark.parametrize("case", CASES)
def test_a_model_learns_and_its_guesses_are_those_it_was_scored_on(
    box: Sandbox, samples: Path, case: str
) -> None:
    results = sweep(box, samples, *CASES[case])
    metrics = results["trials"][0]["metrics"]
    assert results["sweep"]["task"] == CASES[case][0]
    assert results["sweep"]["baseline"]["test_accuracy"] < 0.7
    assert metrics["test_accuracy"] > 0.9
    assert accuracy(table(box.trawl("predict", "--part", "test")[0])) == metrics["test_accuracy"]
    assert list(table(box.trawl("results", "--history")[0])[0])[3:] == [
        "train_loss",
        "val_loss",
        "val_accuracy",
    ]
    assert box.json("plan", "sweep.yaml")["seconds"] > 0


@pytest.mark.parametrize(
    ("unit", "parameters", "engine"),
    [
        ("char", {}, "native"),
        ("word", {}, "native"),
        ("word", {"softmax_samples": 6}, "native"),
        ("word", {"softmax_samples": 6}, "libtorch"),
    ],
)
def test_a_language_model_learns_and_continues_a_prompt(
    box: Sandbox, samples: Path, unit: str, parameters: Json, engine: str
) -> None:
    decay = {"learning_rate_decay": 0.5, "decay_after": 10, "epochs": 12}
    results = sweep(
        box,
        samples,
        "language",
        {"path": "lines.txt", "unit": unit},
        WORDS | decay | parameters,
        engine=engine,
    )
    metrics = results["trials"][0]["metrics"]
    assert metrics["test_perplexity"] < 1.3 < 8 < results["sweep"]["baseline"]["test_perplexity"]
    assert metrics["val_perplexity"] == pytest.approx(math.exp(metrics["val_loss"]))
    text = box.trawl("predict", "--prompt", "the dog", "--temperature", "0")[0]
    assert text.startswith("the dog digs in the wet café\nthe ")
    assert (
        box.trawl("predict", "--seed", "1")[0]
        == box.trawl("predict", "--seed", "1")[0]
        != box.trawl("predict")[0]
    )
    assert "does not know" in box.trawl("predict", "--prompt", "the ☃")[1]


@pytest.mark.parametrize(
    ("case", "new", "expected"),
    [
        ("sounds", "tones/high/2.wav", {"2.wav": "high"}),
        ("images", "bars/lying/1.JPG", {"1.JPG": "lying"}),
        ("images", "bars/standing", None),
        ("sequences", "waves/2/100.csv", {"100.csv": "2"}),
    ],
)
def test_new_files_get_their_classes(
    box: Sandbox, samples: Path, case: str, new: str, expected: Json | None
) -> None:
    sweep(box, samples, *CASES[case])
    guesses = {
        row["example"]: row["class"] for row in table(box.trawl("predict", str(samples / new))[0])
    }
    assert guesses == (expected or {path.name: "standing" for path in (samples / new).iterdir()})


def test_a_labeller_needs_no_classes_in_a_new_table_and_keeps_its_times(
    box: Sandbox, samples: Path
) -> None:
    sweep(box, samples, *CASES["pieces"])
    (box.folder / "new.csv").write_text(
        "day,noise,pulse\n2024-01-04,0,0\n2024-01-03,0,-1\n2024-01-02,0,0\n2024-01-01,0,1\n"
    )
    rows = table(box.trawl("predict", "new.csv")[0])
    assert [(row["time"][-1], row["class"]) for row in rows] == list(
        zip("1234", "1100", strict=True)
    )
    assert "task language" in box.trawl("predict", "--prompt", "a", status=2)[1]
    assert "task forecast" in box.trawl("results", "--by-step", status=2)[1]


@pytest.mark.parametrize("case", ["sounds", "pieces", "images"])
def test_a_refit_trains_on_everything(box: Sandbox, samples: Path, case: str) -> None:
    sweep(box, samples, *CASES[case])
    source = str(samples / CASES[case][1]["path"])
    for files in [[], [source]]:
        refit = box.trawl("refit", "test", *files)[0].strip()
        assert list(box.json("results", refit)["trials"][0]["metrics"]) == ["train_loss"]
        assert len(table(box.trawl("predict", refit, source)[0])) >= 40
    box.trawl("report", refit)


def test_trials_share_a_run_and_go_on_from_its_checkpoint_with_the_same_bits(
    box: Sandbox, samples: Path
) -> None:
    data = {"path": str(samples / "lines.txt"), "unit": "word"}
    parameters = WORDS | {"softmax_samples": 6, "dropout": 0.1, "learning_rate_decay": 0.5}
    box.trawl("run", box.task_spec("language", data, parameters | {"epochs": 1}))
    wider = box.task_spec("language", data, parameters | {"epochs": [1, 3]})
    extended = box.json("extend", "test", wider)
    assert extended["sweep"]["epochs_trained"] == 3
    assert metrics_by_point(extended) == metrics_by_point(box.run_alone(wider, "--cores", "1"))


def test_accuracy_ranks_and_uses_up_patience_with_higher_as_better(
    box: Sandbox, samples: Path
) -> None:
    parameters = FAST | {"learning_rate": [1e-6, 0.02], "epochs": ENDLESS, "patience": 10}
    results = sweep(
        box, samples, "classify", {"path": "waves.ts"}, parameters, metric="val_accuracy"
    )
    winner = results["trials"][0]
    assert winner["parameters"]["learning_rate"] == 0.02
    assert winner["metrics"]["val_accuracy"] == 1
    history = table(box.trawl("results", "--history", "--trial", winner["id"])[0])
    assert (
        winner["metrics"]["best_epoch"]
        == [row["val_accuracy"] for row in history].index("1") + 1
        == len(history) - 10
    )
    assert "It is better than the baseline" in box.trawl("results")[0]


def test_the_report_counts_the_guesses_that_predict_prints(
    box: Sandbox, samples: Path, browser: Browser
) -> None:
    task, data, parameters = CASES["sequences"]
    sweep(box, samples, task, data, parameters | {"epochs": 1})
    counts = collections.Counter(
        (row["actual"], row["class"]) for row in table(box.trawl("predict")[0])
    )
    box.trawl("report", "-o", "page.html")
    browser.open(box.folder / "page.html")
    drawn = browser.texts("#confusion .cell")
    assert drawn == [str(counts[actual, guess] or "") for actual in "012" for guess in "012"]
    assert "on the test part: accuracy" in browser.texts("#verdict")[0]


def test_generated_text_stays_text(box: Sandbox, browser: Browser) -> None:
    (box.folder / "page.txt").write_text("</script><b>bold</b> \x1b[31m\n" * 300)
    box.trawl("run", box.task_spec("language", {"path": "page.txt", "unit": "word"}, WORDS))
    assert "</script><b>bold</b> \\x1b[31m\n" in box.trawl("predict")[0]
    box.trawl("report", "-o", "page.html")
    browser.open(box.folder / "page.html")
    assert "</script><b>bold</b>" in browser.texts("pre")[0]


def exported(box: Sandbox, prepare: str, given: Json) -> list:
    """One example's probabilities from each format, by the manual's lines."""
    _, load, _, classify = code_blocks("export.md", "python")
    onnx = code_blocks("classify.md", "python")[0]
    for kind in ["onnx", "safetensors"]:
        box.trawl("export", "-o", f"model.{kind}")
    job = {"folder": str(box.folder), "given": given, "wanted": "probabilities"}
    return [
        batch[0]
        for batch in run_exports(
            [job | {"lines": prepare + lines} for lines in [onnx, load + classify]]
        )
    ]


@pytest.mark.parametrize(
    ("case", "new", "page"),
    [
        ("sequences", "waves/1/50.csv", None),
        ("pooled", "waves/1/50.csv", None),
        ("pieces", "switches/3.csv", None),
        ("sounds", "tones/low/0.wav", "classify.md"),
        ("images", "bars/lying/0.png", "image.md"),
    ],
)
def test_an_exported_model_guesses_alike_elsewhere(
    box: Sandbox, samples: Path, case: str, new: str, page: str | None
) -> None:
    task, data, parameters = CASES[case]
    # Early, while its probabilities are far from 0 and 1.
    sweep(box, samples, task, data, parameters | {"epochs": 1, "learning_rate": 0.003})
    expected = [
        float(row["probability"]) for row in table(box.trawl("predict", str(samples / new))[0])
    ]
    from_table = "import numpy\n"
    from_table += "inputs = numpy.loadtxt(path, 'f', delimiter=',', skiprows=1)[None, :, :2]\n"
    for found in exported(
        box, code_blocks(page, "python")[-1] if page else from_table, {"path": str(samples / new)}
    ):
        steps = found if task == "label" else [found]
        assert [max(step) for step in steps] == pytest.approx(expected, abs=1e-4)


def test_an_exported_language_model_writes_alike_elsewhere(box: Sandbox, samples: Path) -> None:
    sweep(box, samples, "language", {"path": "lines.txt", "unit": "word"}, WORDS)
    vocabulary = [each["name"] for each in box.json("inspect", "sweep.yaml")["classes"]]
    text = "the owl hoots at the pale moon"
    for steps in exported(box, code_blocks("language.md", "python")[-1], {"text": text}):
        assert [vocabulary[step.index(max(step))] for step in steps[2:]] == [
            *text.split()[2:],
            "<eos>",
        ]


def test_hyperband_ranks_classifiers_by_a_metric_that_rises(box: Sandbox, samples: Path) -> None:
    data = {"path": "waves.ts"}
    grid = FAST | {"learning_rate": [0.02, 1e-6, 2e-6, 3e-6, 4e-6, 5e-6], "epochs": 1000}
    keys = {
        "metric": {"name": "val_accuracy", "goal": "maximize"},
        "early_terminate": {"type": "hyperband", "min_iter": 10},
    }
    results = sweep(box, samples, "classify", data, grid, **keys)
    assert results["sweep"]["trial_counts"]["pruned"] >= 1
    best = results["trials"][0]
    assert (best["state"], best["parameters"]["learning_rate"]) == ("completed", 0.02)
