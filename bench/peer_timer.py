"""Times another framework for training.py, at its best: data in tensors, one thread.

usage: peer_timer.py pytorch|jax|keras

Each framework is imported only by the process that times it, since they clash in one.
"""

import functools
import json
import sys
import time
from collections.abc import Callable
from typing import Any

from workloads import Workload

# Trains a little, and returns the windows that it visited.
Piece = Callable[[], int]


def pytorch_language_piece(w: Workload, stack: Any, head: Any) -> Piece:
    import torch

    embedding = torch.nn.Embedding(w.outputs, w.inputs)
    weights = [*embedding.parameters(), *stack.parameters(), *head.parameters()]
    adam = torch.optim.Adam(weights, fused=True)
    tokens = torch.randint(w.outputs, (w.steps + 1, w.batch))

    def piece() -> int:
        features = torch.nn.functional.dropout(stack(embedding(tokens[:-1]))[0], w.dropout)
        logits = head(features).flatten(0, 1)
        torch.nn.functional.cross_entropy(logits, tokens[1:].flatten()).backward()
        adam.step()
        adam.zero_grad()
        return w.batch

    return piece


def pytorch_piece(w: Workload) -> Piece:
    import torch

    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    kind = getattr(torch.nn, w.cell.upper())
    stack = kind(w.inputs, w.neurons, w.layers, dropout=w.dropout if w.layers > 1 else 0)
    head = torch.nn.Linear(w.neurons, w.outputs)
    if w.language:
        return pytorch_language_piece(w, stack, head)
    adam = torch.optim.Adam([*stack.parameters(), *head.parameters()], fused=True)
    x, y = torch.randn(w.steps, w.batch, w.inputs), torch.randn(w.batch, w.outputs)

    def piece() -> int:
        features = torch.nn.functional.dropout(stack(x)[0][-1], w.dropout)
        torch.nn.functional.mse_loss(head(features), y).backward()
        adam.step()
        adam.zero_grad()
        return w.batch

    return piece


def jax_piece(w: Workload) -> Piece:
    """One compiled step, with lax.scan over time. It has no dropout, which favours it."""
    import jax
    import jax.numpy as jnp
    import optax
    from jax.nn import sigmoid

    def draw(*shape: int) -> Any:
        return 0.05 * jax.random.normal(jax.random.key(len(shape)), shape)

    def advance(recurrent: Any, state: Any, from_x: Any) -> Any:
        h, c = state
        from_h = h @ recurrent
        if w.cell == "rnn":
            h = jnp.tanh(from_x + from_h)
        elif w.cell == "gru":
            xs, hs = jnp.split(from_x, 3, axis=1), jnp.split(from_h, 3, axis=1)
            keep = sigmoid(xs[1] + hs[1])
            h = keep * h + (1 - keep) * jnp.tanh(xs[2] + sigmoid(xs[0] + hs[0]) * hs[2])
        else:
            z = jnp.split(from_x + from_h, 4, axis=1)
            c = sigmoid(z[1]) * c + sigmoid(z[0]) * jnp.tanh(z[2])
            h = sigmoid(z[3]) * jnp.tanh(c)
        return (h, c), h

    def loss(weights: Any, sequence: Any, targets: Any) -> Any:
        zeros = jnp.zeros((w.batch, w.neurons))
        for kernel, bias, recurrent in weights["layers"]:
            step = functools.partial(advance, recurrent)
            _, sequence = jax.lax.scan(step, (zeros, zeros), sequence @ kernel + bias)
        return jnp.square(sequence[-1] @ weights["head"] - targets).mean()

    adam = optax.adam(1e-3)

    def train(weights: Any, moments: Any, sequence: Any, targets: Any) -> Any:
        change, moments = adam.update(jax.grad(loss)(weights, sequence, targets), moments)
        return optax.apply_updates(weights, change), moments

    width = w.gates * w.neurons
    fan_ins = [w.inputs] + [w.neurons] * (w.layers - 1)
    first = {
        "layers": [(draw(n, width), draw(width), draw(w.neurons, width)) for n in fan_ins],
        "head": draw(w.neurons, w.outputs),
    }
    state = first, adam.init(first)
    data = 20 * draw(w.steps, w.batch, w.inputs), 20 * draw(w.batch, w.outputs)
    compiled = jax.jit(train)

    def piece() -> int:
        nonlocal state
        state = jax.block_until_ready(compiled(*state, *data))
        return w.batch

    return piece


def keras_piece(w: Workload) -> Piece:
    """On TensorFlow, without `fit`, which on one core can sleep for a second between epochs."""
    import keras
    import numpy as np

    kind = getattr(keras.layers, "SimpleRNN" if w.cell == "rnn" else w.cell.upper())
    model = keras.Sequential([keras.Input((w.steps, w.inputs))])
    for layer in range(1, w.layers + 1):
        model.add(kind(w.neurons, return_sequences=layer < w.layers))
        model.add(keras.layers.Dropout(w.dropout))
    model.add(keras.layers.Dense(w.outputs))
    model.compile(optimizer="adam", loss="mse")
    random = np.random.default_rng(0)
    x = random.standard_normal((w.batch, w.steps, w.inputs), np.float32)
    y = random.standard_normal((w.batch, w.outputs), np.float32)

    def piece() -> int:
        model.train_on_batch(x, y)
        return w.batch

    return piece


def main() -> None:
    make_piece = {"pytorch": pytorch_piece, "jax": jax_piece, "keras": keras_piece}[sys.argv[1]]

    @functools.lru_cache(maxsize=1)
    def warmed_up(workload: Workload) -> Piece:
        piece = make_piece(workload)
        piece()
        return piece

    for line in sys.stdin:
        request = json.loads(line)
        piece = warmed_up(Workload(**request["workload"]))
        start, windows = time.perf_counter(), 0
        while (elapsed := time.perf_counter() - start) < request["seconds"]:
            windows += piece()
        print(windows / elapsed, flush=True)


if __name__ == "__main__":
    main()
