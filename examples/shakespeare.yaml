# Learns to write plays, a character at a time. It wants Karpathy's tiny Shakespeare beside it.
name: plays
task: language
data: {path: tinyshakespeare.txt, unit: char, split: [0.9, 0.1, 0]}
parameters:
  cell: [lstm, gru]
  neurons: 256
  embedding: 48
  window: 64
  learning_rate: 0.005
  learning_rate_decay: 0.7
  decay_after: 4
  dropout: 0.1
  clip_norm: 1
  epochs: [4, 10]
