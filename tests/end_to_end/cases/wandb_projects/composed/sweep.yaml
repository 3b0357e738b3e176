program: main.py
method: grid
metric:
  name: val/loss
  goal: minimize
parameters:
  optimizer:
    values: [plain, damped]
  train.learning_rate:
    value: !!float 5e-1
command:
  - ${env}
  - ${interpreter}
  - ${program}
  - ${args_no_hyphens}
