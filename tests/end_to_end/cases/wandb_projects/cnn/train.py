from pathlib import Path

import numpy as np
import shapes
import wandb

hyperparameter_defaults = {"learning_rate": 0.0, "epochs": 1, "batch_size": 10}

wandb.init(config=hyperparameter_defaults, project="bars")
config = wandb.config


def main():
    pictures, labels = shapes.load(100, seed=0)
    test_pictures, test_labels = shapes.load(40, seed=1)
    weights = np.full(25, 0.1)
    wandb.watch(weights)
    for epoch in range(config.epochs):
        for start in range(0, len(labels), config.batch_size):
            batch = slice(start, start + config.batch_size)
            errors = 1 / (1 + np.exp(-pictures[batch] @ weights)) - labels[batch]
            weights -= config.learning_rate * errors @ pictures[batch] / config.batch_size
        accuracy = np.mean((test_pictures @ weights > 0) == test_labels, dtype=np.float32)
        print(f"Epoch: {epoch}. Test Accuracy: {accuracy:.0%}")
        wandb.log({"Test Accuracy": accuracy, "weights": wandb.Histogram(weights)})
    np.save(Path(wandb.run.dir, "model.npy"), weights)


if __name__ == "__main__":
    main()
