program: train.py
method: grid
metric:
  name: val_loss
  goal: minimize
parameters:
  width:
    values: [16, 32, 4096]
  epochs:
    value: 243
early_terminate:
  type: hyperband
  max_iter: 243
  s: 4
  eta: 3
