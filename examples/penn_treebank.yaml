# A word-level model of two layers of 200. It wants Mikolov's files of the Penn Treebank beside it.
name: treebank
task: language
data: {path: ptb.train.txt, validation: ptb.valid.txt, test: ptb.test.txt, unit: word}
parameters:
  layers: 2
  neurons: 200
  embedding: 200
  window: 35
  optimizer: sgd
  learning_rate: 20
  clip_norm: 0.25
  learning_rate_decay: 0.5
  decay_after: 5
  dropout: 0.2
  softmax_samples: 512
  epochs: 8
