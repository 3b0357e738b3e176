"""The workloads in JAX: one compiled step, with lax.scan over time.

It has no dropout, which favours it.
"""

import functools
from typing import Any

import jax
import jax.numpy as jnp
import optax
from jax.nn import sigmoid
from workloads import AVERAGING, QUANTILES, Piece, Workload


def draw(*shape: int) -> Any:
    return 0.05 * jax.random.normal(jax.random.key(len(shape)), shape)


def advance(cell: str, recurrent: Any, state: Any, from_x: Any) -> Any:
    h, c = state
    from_h = h @ recurrent
    if cell == "rnn":
        h = jnp.tanh(from_x + from_h)
    elif cell == "gru":
        xs, hs = jnp.split(from_x, 3, axis=1), jnp.split(from_h, 3, axis=1)
        keep = sigmoid(xs[1] + hs[1])
        h = keep * h + (1 - keep) * jnp.tanh(xs[2] + sigmoid(xs[0] + hs[0]) * hs[2])
    else:
        z = jnp.split(from_x + from_h, 4, axis=1)
        c = sigmoid(z[1]) * c + sigmoid(z[0]) * jnp.tanh(z[2])
        h = sigmoid(z[3]) * jnp.tanh(c)
    return (h, c), h


def network(w: Workload, weights: Any, sequence: Any) -> Any:
    zeros = jnp.zeros((w.batch, w.neurons))
    for kernel, bias, recurrent in weights["layers"]:
        step = functools.partial(advance, w.cell, recurrent)
        _, sequence = jax.lax.scan(step, (zeros, zeros), sequence @ kernel + bias)
    return sequence[-1] @ weights["head"]


def plain_loss(w: Workload, weights: Any, sequence: Any, targets: Any) -> Any:
    return jnp.square(network(w, weights, sequence) - targets).mean()


def segments_loss(w: Workload, weights: Any, rows: Any, targets: Any) -> Any:
    mean, deviation = rows.mean(1, keepdims=True), rows.std(1, keepdims=True)
    x = (rows - mean) / deviation
    outputs = network(w, weights, x.reshape(w.batch, w.steps, w.inputs).swapaxes(0, 1))
    outputs = outputs.reshape(w.batch, -1, w.outputs) + (x @ weights["linear"])[:, None]
    errors = (targets - mean)[:, None] - outputs * deviation[:, None]
    return (jnp.abs(errors) / 2 + (jnp.array(QUANTILES)[:, None] - 0.5) * errors).mean()


def piece_of(w: Workload) -> Piece:
    width = w.gates * w.neurons
    fan_ins = [w.inputs] + [w.neurons] * (w.layers - 1)
    first = {
        "layers": [(draw(n, width), draw(width), draw(w.neurons, width)) for n in fan_ins],
        "head": draw(w.neurons, w.outputs * (len(QUANTILES) if w.segments else 1)),
    }
    optimizer = optax.adam(1e-3)
    loss = segments_loss if w.segments else plain_loss
    inputs = draw(w.steps, w.batch, w.inputs)
    if w.segments:
        first["linear"] = draw(w.steps * w.inputs, w.outputs)
        optimizer = optax.chain(optax.clip_by_global_norm(1), optimizer)
        inputs = draw(w.batch, w.steps * w.inputs)

    def train(weights: Any, moments: Any, averages: Any, *data: Any) -> Any:
        gradient = jax.grad(functools.partial(loss, w))(weights, *data)
        change, moments = optimizer.update(gradient, moments)
        weights = optax.apply_updates(weights, change)
        if w.segments:
            averages = optax.incremental_update(weights, averages, 1 - AVERAGING)
        return weights, moments, averages

    state = first, optimizer.init(first), first if w.segments else None
    data = 20 * inputs, 20 * draw(w.batch, w.outputs)
    compiled = jax.jit(train)

    def piece() -> int:
        nonlocal state
        state = jax.block_until_ready(compiled(*state, *data))
        return w.batch

    return piece
