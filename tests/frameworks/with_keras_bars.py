import argparse
import os

os.environ["KERAS_BACKEND"] = "torch"

import keras
import numpy as np

parser = argparse.ArgumentParser()
parser.add_argument("--rate", type=float)
parser.add_argument("--epochs", type=int)
config = parser.parse_args()
keras.utils.set_random_seed(0)
model = keras.Sequential([keras.Input((1,)), keras.layers.Dense(1)])
model.compile(keras.optimizers.SGD(config.rate), "mse")
x = np.random.normal(size=(32, 1))
model.fit(x, 3 * x, batch_size=8, epochs=config.epochs, validation_data=(x, 3 * x))
