PAYOFFS = [0.2, 0.9, 0.5]


def pull(arm, dice):
    return float(dice.random() < PAYOFFS[arm])
