import wandb

wandb.init(config={"rate": 0.01})
wandb.log({"score": wandb.config.rate * 2})
