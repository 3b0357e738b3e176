import time


def fit(width, epochs, floor, callbacks):
    """A width of 32 suits the data best. A very wide layer overfits, and is slow."""
    for epoch in range(1, epochs + 1):
        time.sleep(width // 4096)
        logs = {"loss": 1 / epoch, "val_loss": floor + abs(width - 32) / 32 + 1 / epoch}
        print(f"Epoch {epoch}/{epochs}")
        bar = "1/2 [=====>....] - ETA: 0s - loss: 9.0000"
        print(bar, end="\b" * len(bar) + "\r")
        print("2/2 [==========] - 0s 1ms/step", *(f"- {k}: {v:.4f}" for k, v in logs.items()))
        for callback in callbacks:
            callback(epoch, logs)
