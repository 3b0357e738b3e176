import torch
import wandb
from torch.utils.tensorboard import SummaryWriter

config = wandb.init(sync_tensorboard=True).config
writer = SummaryWriter("runs")
for epoch in range(config.epochs):
    writer.add_scalar("charts/loss", torch.tensor(1 - 10 * config.rate * epoch), epoch)
writer.close()
