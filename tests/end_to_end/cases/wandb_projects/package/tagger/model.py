def accuracy(epoch, rate, peak):
    """It rises until the model has moved by 0.5 in all, and then it overfits."""
    return peak - abs(epoch * rate - 0.5)
