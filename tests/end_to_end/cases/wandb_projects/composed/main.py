import hydra
import wandb
from omegaconf import OmegaConf


@hydra.main(config_path="configs", config_name="defaults", version_base=None)
def main(cfg):
    wandb.init(**cfg.wandb, config=OmegaConf.to_container(cfg, resolve=True))
    error = 1.0
    for _ in range(cfg.train.steps):
        error -= cfg.optimizer.gain * cfg.train.learning_rate * error
        wandb.log({"val/loss": error})
    wandb.finish()


if __name__ == "__main__":
    main()
