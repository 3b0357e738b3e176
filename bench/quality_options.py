"""The command line that `make bench-quality` gives to both forecasts.py and quality.py."""

import argparse
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
FORECAST_PARTS = ["m4", "tourism", "seattle", "ett", "short", "walks", "segments"]
TASK_PARTS = ["softmax", "audio", "accuracy", "characters", "words"]


def parse_options(description: str | None) -> argparse.Namespace:
    """In the result, `only` names every part that should run, whichever script it belongs to."""
    parts = FORECAST_PARTS + TASK_PARTS
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--data", type=Path, default=ROOT.parent / "shared" / "data")
    parser.add_argument("--only", action="append", choices=parts)
    parser.add_argument("--budget", help="the time for each default sweep, as for `trawl run`")
    parser.add_argument(
        "--no-peers", action="store_true", help="run StatsForecast only where a figure needs it"
    )
    options = parser.parse_args()
    options.only = options.only or parts
    return options
