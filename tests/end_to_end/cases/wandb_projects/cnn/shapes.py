import numpy as np


def load(count, seed):
    """Noisy pictures of a lying bar (0) or a standing one (1)."""
    noise = np.random.default_rng(seed)
    labels = np.arange(count) % 2
    pictures = noise.normal(0, 0.2, (count, 5, 5))
    pictures[labels == 0, 2, :] += 1
    pictures[labels == 1, :, 2] += 1
    return pictures.reshape(count, -1), labels
