"""The two models of a Sweep, in PyTorch. Each takes [windows][rows] and returns its mean loss."""

import torch
from sweep import Sweep
from torch import nn

QUANTILES = (0.5, 0.1, 0.9, 0.025, 0.975)


class Lstm(nn.Module):  # type: ignore[misc]
    def __init__(self, sweep: Sweep) -> None:
        super().__init__()
        self.sizes = [sweep.steps, sweep.outputs]
        self.stack = nn.LSTM(
            1, sweep.neurons, sweep.layers, dropout=sweep.dropout, batch_first=True
        )
        self.head = nn.Sequential(
            nn.Dropout(sweep.dropout), nn.Linear(sweep.neurons, sweep.outputs)
        )

    def forward(self, batch: torch.Tensor) -> torch.Tensor:
        inputs, targets = batch.split(self.sizes, 1)
        return nn.functional.mse_loss(self.head(self.stack(inputs[..., None])[0][:, -1]), targets)


class SegmentGru(nn.Module):  # type: ignore[misc]
    def __init__(self, sweep: Sweep) -> None:
        super().__init__()
        self.sizes = [sweep.steps, sweep.outputs]
        self.segment = sweep.segment
        self.stack = nn.GRU(sweep.segment, sweep.neurons, sweep.layers, batch_first=True)
        self.head = nn.Linear(sweep.neurons, len(QUANTILES) * sweep.outputs)
        self.linear = nn.Linear(sweep.steps, sweep.outputs)
        self.register_buffer("quantiles", torch.tensor(QUANTILES)[:, None])

    def forward(self, batch: torch.Tensor) -> torch.Tensor:
        inputs, targets = batch[:, None].split(self.sizes, 2)
        deviations, means = torch.std_mean(inputs, 2, correction=0, keepdim=True)
        scaled = (inputs - means) / deviations
        last = self.stack(scaled.view(len(batch), -1, self.segment))[1][-1]
        outputs = self.head(last).unflatten(1, (len(QUANTILES), -1)) + self.linear(scaled)
        errors = targets - torch.addcmul(means, outputs, deviations)
        return (self.quantiles * errors + torch.relu(-errors)).mean()
