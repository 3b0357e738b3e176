# Recognises spoken digits. It wants the Free Spoken Digit Dataset (Jakobovski) beside it, with its
# WAV files sorted into spoken-digits/train/0 to 9, and the same under test.
name: digits
task: classify
data: {path: spoken-digits/train, test: spoken-digits/test}
parameters:
  cell: [gru, lstm]
  neurons: 64
  pooling: mean
  learning_rate: [0.003, 0.01]
  dropout: 0.2
  clip_norm: 1
  epochs: [10, 20, 30]
