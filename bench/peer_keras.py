"""The plain workloads in Keras on TensorFlow.

It does without `fit`, which on one core can sleep for a second between epochs.
"""

import keras
import numpy as np
from workloads import Piece, Workload


def piece_of(w: Workload) -> Piece:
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
