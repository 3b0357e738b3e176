import wandb
from engine import fit

run = wandb.init(config={"epochs": 2, "floor": 0.012345})


def log_epoch(epoch, logs):
    wandb.log({"epoch": epoch}, commit=False)
    wandb.log(logs)


fit(run.config.width, run.config.epochs, run.config.floor, callbacks=[log_epoch])
wandb.save("*.h5")
