"""Trains a sweep in PyTorch at its best: data on the device, fused Adam, one wait an epoch."""

import copy
import multiprocessing
import time
from collections.abc import Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from threading import Barrier

import torch
from sweep import Sweep, Timing
from torch.optim.swa_utils import get_ema_multi_avg_fn
from torch_models import Lstm, SegmentGru


def train(sweep: Sweep, run: int, device: str, deadline: float) -> int:
    """Returns the training windows that it visited."""
    torch.manual_seed(run)
    length = sweep.steps + sweep.outputs
    rows = sweep.training_windows + sweep.validation_windows + length - 1
    windows = torch.randn(rows, device=device).unfold(0, length, 1)
    training, validation = windows.split([sweep.training_windows, sweep.validation_windows])
    model = (SegmentGru if sweep.segment else Lstm)(sweep).to(device)
    # Moving the copy to the device packs its weights for cuDNN again.
    average = copy.deepcopy(model).to(device) if sweep.segment else model
    weights, averages = list(model.parameters()), list(average.parameters())
    adam = torch.optim.Adam(weights, sweep.rate(run), fused=True)
    update_average = get_ema_multi_avg_fn(sweep.averaging)

    for epoch in range(sweep.epochs):
        if time.perf_counter() > deadline:
            return epoch * sweep.training_windows
        model.train()
        for batch in training[torch.randperm(len(training), device=device)].split(sweep.batch):
            adam.zero_grad()
            model(batch).backward()
            if sweep.segment:
                torch.nn.utils.clip_grad_norm_(weights, sweep.clip_norm)
            adam.step()
            if sweep.segment:
                update_average(averages, weights, None)
        average.eval()
        with torch.no_grad():
            torch.stack([average(batch) for batch in validation.split(sweep.batch)]).mean().item()
    return sweep.epochs * sweep.training_windows


def time_runs(
    sweep: Sweep, runs: Iterable[int], device: str, seconds: float, ready: Barrier
) -> Timing:
    torch.set_num_threads(1)
    try:
        train(replace(sweep, epochs=1), 0, device, float("inf"))
    finally:
        ready.wait()  # Even after a failure, or the others would wait for ever.
    start = time.perf_counter()
    windows = 0
    for run in runs:
        if time.perf_counter() > start + seconds:
            break
        windows += train(sweep, run, device, start + seconds)
    return Timing(windows, time.perf_counter() - start)


def time_sweeps(
    sweeps: list[Sweep], device: str, processes: int, seconds: float
) -> Iterator[Timing]:
    """The processes share each sweep's runs, and start together once all have warmed up."""
    context = multiprocessing.get_context("spawn")
    with context.Manager() as manager, ProcessPoolExecutor(processes, context) as pool:
        ready = manager.Barrier(processes)
        for sweep in sweeps:
            shares = [range(first, sweep.runs, processes) for first in range(processes)]
            jobs = [pool.submit(time_runs, sweep, runs, device, seconds, ready) for runs in shares]
            parts = [job.result() for job in jobs]
            yield Timing(sum(p.windows for p in parts), max(p.seconds for p in parts))
