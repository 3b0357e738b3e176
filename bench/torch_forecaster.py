"""Forecasts a competition with three small GRUs in PyTorch, on one core.

This is what a practised user would write in place of a sweep. Nothing is searched or held out:
three fixed shapes train on the histories, and their forecasts are averaged. It prints JSON with
the forecasts and the processor time that they took.

usage: torch_forecaster.py COMPETITION FOLDER
"""

import json
import sys
import time
from pathlib import Path
from typing import Any

import torch
from competitions import READERS, Competition, mean_distance

# The three windows' lengths in seasons, for each length of season.
WINDOW_SEASONS = {24: [14, 8, 21], 12: [4, 3, 6]}
LEVELS = [0.025, 0.1, 0.5, 0.9, 0.975]
UNITS = 64
BATCH = 128
STEPS = 2000
LEARNING_RATE = 0.003
AVERAGING = 0.995
# Training draws its origins from this many of each series' last horizons.
RECENT_HORIZONS = 10


class Windows:
    """Each series' recent rows, as one table whose rows all end together."""

    def __init__(self, competition: Competition, length: int) -> None:
        season, horizon = competition.season, competition.horizon
        histories = [series.history for series in competition.series]
        self.length = length
        self.offsets = torch.arange(-length - horizon, 0)
        recent = RECENT_HORIZONS * horizon
        # A short series is continued backwards by repeating its first season.
        width = length + recent + horizon
        self.table = torch.tensor(
            [
                [past[max(row, row % season)] for row in range(len(past) - width, len(past))]
                for past in histories
            ]
        )
        origins = [len(past) - horizon - 2 * season for past in histories]
        self.origins = torch.tensor(origins).clamp(1, recent)
        self.naive_errors = torch.tensor(
            [mean_distance(past[season:], past[:-season]) for past in histories]
        )

    def draw(self) -> tuple[Any, Any, Any]:
        """Returns a batch of windows, the rows that follow them, and their series' naive errors."""
        series = torch.randint(len(self.table), [BATCH])
        ends = self.table.shape[1] - (torch.rand(BATCH) * self.origins[series]).long()
        rows = self.table[series[:, None], ends[:, None] + self.offsets]
        return rows[:, : self.length], rows[:, self.length :], self.naive_errors[series]

    def latest(self) -> Any:
        return self.table[:, -self.length :]


def quantiles(model: Any, windows: Any) -> Any:
    """Returns forecasts as [window][step][level]. Each window is scaled by its own rows."""
    deviation, mean = torch.std_mean(windows, dim=1, keepdim=True)
    deviation = deviation + 1e-6 * mean.abs() + 1e-9
    inputs = (windows - mean) / deviation
    _, states = model.gru(inputs.unflatten(1, (-1, model.gru.input_size)))
    outputs = model.head(states[-1]).unflatten(1, (-1, len(LEVELS))) + model.skip(inputs)[..., None]
    return mean[..., None] + deviation[..., None] * outputs


def train_and_forecast(competition: Competition, seasons: int) -> Any:
    windows = Windows(competition, seasons * competition.season)
    model = torch.nn.ModuleDict(
        {
            "gru": torch.nn.GRU(competition.season, UNITS, batch_first=True),
            "head": torch.nn.Linear(UNITS, competition.horizon * len(LEVELS)),
            "skip": torch.nn.Linear(windows.length, competition.horizon),
        }
    )
    torch.nn.init.zeros_(model.skip.weight)
    averaging = torch.optim.swa_utils.get_ema_multi_avg_fn(AVERAGING)
    averaged = torch.optim.swa_utils.AveragedModel(model, multi_avg_fn=averaging)
    adam = torch.optim.Adam(model.parameters(), lr=LEARNING_RATE)
    levels = torch.tensor(LEVELS)
    for _ in range(STEPS):
        past, future, naive_errors = windows.draw()
        misses = future[..., None] - quantiles(model, past)
        pinball = misses * (levels - (misses < 0).float())
        adam.zero_grad()
        (pinball.mean(dim=(1, 2)) / naive_errors).mean().backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), max_norm=1)
        adam.step()
        averaged.update_parameters(model)
    return quantiles(averaged.module, windows.latest()).detach()


def main() -> None:
    torch.set_num_threads(1)
    torch.manual_seed(0)
    competition = READERS[sys.argv[1]](Path(sys.argv[2]))
    start = time.process_time()
    members = [train_and_forecast(competition, n) for n in WINDOW_SEASONS[competition.season]]
    mean = torch.stack(members).mean(dim=0)
    # Each series has the fields of a Forecast, in their order.
    forecasts = mean[..., [LEVELS.index(level) for level in (0.5, 0.1, 0.9)]].transpose(1, 2)
    json.dump({"forecasts": forecasts.tolist(), "seconds": time.process_time() - start}, sys.stdout)


if __name__ == "__main__":
    main()
