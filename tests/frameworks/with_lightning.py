import lightning
import torch
from lightning.pytorch.loggers import WandbLogger


class Line(lightning.LightningModule):
    def __init__(self, rate):
        super().__init__()
        self.save_hyperparameters()
        self.layer = torch.nn.Linear(1, 1)

    def training_step(self, batch):
        loss = (self.layer(batch) - 3 * batch).square().mean()
        self.log("train_loss", loss, prog_bar=True)
        return loss

    def validation_step(self, batch):
        self.log("val_loss", (self.layer(batch) - 3 * batch).square().mean(), prog_bar=True)

    def configure_optimizers(self):
        return torch.optim.SGD(self.parameters(), self.hparams.rate)


lightning.seed_everything(0)
logger = WandbLogger(project="line", log_model=True, config={"rate": 0.0, "epochs": 1})
config = logger.experiment.config
model = Line(config.rate)
logger.watch(model)
rows = torch.utils.data.DataLoader(torch.randn(32, 1), batch_size=8)
trainer = lightning.Trainer(logger=logger, max_epochs=config.epochs, log_every_n_steps=1)
trainer.fit(model, rows, rows)
