import wandb

from .model import accuracy

DEFAULTS = {"optimizer": {"rate": 0.0, "epochs": 4}, "model": {"peak": 0.75}}

with wandb.init(config=DEFAULTS) as run:
    run.define_metric("val.accuracy", summary="max")
    optimizer = run.config["optimizer"]
    for epoch in range(1, optimizer["epochs"] + 1):
        run.log({"val": {"accuracy": accuracy(epoch, optimizer["rate"], run.config.model["peak"])}})
