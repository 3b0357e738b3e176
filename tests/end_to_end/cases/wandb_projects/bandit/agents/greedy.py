import argparse
import random

import arms

parser = argparse.ArgumentParser()
parser.add_argument("--track", action="store_true")
parser.add_argument("--exploration", type=float, default=0.0)
parser.add_argument("--total-timesteps", type=int, default=10)
args = parser.parse_args()

if args.track:
    import wandb

    run = wandb.init(project="bandits", config=vars(args), name="greedy", save_code=True)

dice = random.Random(0)
values = [0.0] * len(arms.PAYOFFS)
for step in range(1, args.total_timesteps + 1):
    explores = dice.random() < args.exploration
    arm = dice.randrange(len(values)) if explores else values.index(max(values))
    values[arm] += 0.02 * (arms.pull(arm, dice) - values[arm])
    if args.track and step % 500 == 0:
        wandb.log({"charts/value": max(values)}, step=step)
        wandb.log({"global_step": step}, step=step)

if args.track:
    run.summary["eval/mean_reward"] = arms.PAYOFFS[values.index(max(values))]
    run.finish()
