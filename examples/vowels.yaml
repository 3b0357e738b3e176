# Tells nine speakers apart by 12 coefficients of two vowels. It wants JapaneseVowels from the UEA
# archive (Kudo, Toyama and Shimbo) beside it.
name: vowels
task: classify
data: {path: JapaneseVowels_TRAIN.ts, test: JapaneseVowels_TEST.ts}
parameters:
  bidirectional: true
  neurons: [50, 100]
  pooling: [last, mean]
  learning_rate: [0.003, 0.01]
  dropout: 0.3
  clip_norm: 1
  batch_size: 16
  epochs: [20, 40]
