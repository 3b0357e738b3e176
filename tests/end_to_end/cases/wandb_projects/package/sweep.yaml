method: grid
metric:
  name: val.accuracy
  goal: maximize
parameters:
  optimizer:
    parameters:
      rate:
        values: [0.1, 0.25]
command:
  - ${env}
  - ${interpreter}
  - -m
  - tagger.train
