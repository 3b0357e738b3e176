"""The workloads in PyTorch, with fused Adam."""

from typing import Any

import torch
from torch.nn import functional
from workloads import AVERAGING, QUANTILES, Piece, Workload


def plain_piece(w: Workload, stack: Any) -> Piece:
    head = torch.nn.Linear(w.neurons, w.outputs)
    adam = torch.optim.Adam([*stack.parameters(), *head.parameters()], fused=True)
    x, y = torch.randn(w.steps, w.batch, w.inputs), torch.randn(w.batch, w.outputs)

    def piece() -> int:
        features = functional.dropout(stack(x)[0][-1], w.dropout)
        functional.mse_loss(head(features), y).backward()
        adam.step()
        adam.zero_grad()
        return w.batch

    return piece


def language_piece(w: Workload, stack: Any) -> Piece:
    head = torch.nn.Linear(w.neurons, w.outputs)
    embedding = torch.nn.Embedding(w.outputs, w.inputs)
    weights = [*embedding.parameters(), *stack.parameters(), *head.parameters()]
    adam = torch.optim.Adam(weights, fused=True)
    tokens = torch.randint(w.outputs, (w.steps + 1, w.batch))

    def piece() -> int:
        features = functional.dropout(stack(embedding(tokens[:-1]))[0], w.dropout)
        logits = head(features).flatten(0, 1)
        functional.cross_entropy(logits, tokens[1:].flatten()).backward()
        adam.step()
        adam.zero_grad()
        return w.batch

    return piece


def segments_piece(w: Workload, stack: Any) -> Piece:
    head = torch.nn.Linear(w.neurons, len(QUANTILES) * w.outputs)
    linear = torch.nn.Linear(w.steps * w.inputs, w.outputs)
    weights = [*stack.parameters(), *head.parameters(), *linear.parameters()]
    averages = [weight.detach().clone() for weight in weights]
    update_averages = torch.optim.swa_utils.get_ema_multi_avg_fn(AVERAGING)
    adam = torch.optim.Adam(weights, fused=True)
    tilts = torch.tensor(QUANTILES)[:, None] - 0.5
    rows, y = torch.randn(w.batch, w.steps * w.inputs), torch.randn(w.batch, 1, w.outputs)

    def piece() -> int:
        deviation, mean = torch.std_mean(rows, 1, correction=0, keepdim=True)
        x = (rows - mean) / deviation
        features = stack(x.view(w.batch, w.steps, w.inputs).transpose(0, 1))[0][-1]
        outputs = head(features).view(w.batch, -1, w.outputs) + linear(x)[:, None]
        errors = y - torch.addcmul(mean[:, None], outputs, deviation[:, None])
        torch.addcmul(errors.abs() / 2, tilts, errors).mean().backward()
        torch.nn.utils.clip_grad_norm_(weights, 1)
        adam.step()
        adam.zero_grad()
        update_averages(averages, weights, None)
        return w.batch

    return piece


def piece_of(w: Workload) -> Piece:
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    kind = getattr(torch.nn, w.cell.upper())
    stack = kind(w.inputs, w.neurons, w.layers, dropout=w.dropout if w.layers > 1 else 0)
    if w.language:
        return language_piece(w, stack)
    return segments_piece(w, stack) if w.segments else plain_piece(w, stack)
