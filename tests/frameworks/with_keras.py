import os

os.environ["KERAS_BACKEND"] = "torch"

import keras
import numpy as np
import wandb
from wandb.integration.keras import WandbMetricsLogger

config = wandb.init(config={"rate": 0.0, "epochs": 1}).config
keras.utils.set_random_seed(0)
model = keras.Sequential([keras.Input((1,)), keras.layers.Dense(1)])
model.compile(keras.optimizers.SGD(config.rate), "mse")
x = np.random.normal(size=(32, 1))
model.fit(
    x,
    3 * x,
    batch_size=8,
    epochs=config.epochs,
    validation_data=(x, 3 * x),
    callbacks=[WandbMetricsLogger()],
)
