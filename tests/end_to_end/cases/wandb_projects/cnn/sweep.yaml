program: train.py
method: grid
metric:
  goal: maximize
  name: Test Accuracy
parameters:
  learning_rate:
    values: [0.00001, 0.5]
  epochs:
    value: 4
