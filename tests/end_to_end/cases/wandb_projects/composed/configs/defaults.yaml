defaults:
  - optimizer: damped
  - _self_
hydra:
  job:
    chdir: true
wandb:
  project: composed
  entity: a-team
train:
  learning_rate: 0.001
  steps: 3
