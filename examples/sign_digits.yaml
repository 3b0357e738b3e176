# Tells hand signs apart. It wants the Sign Language Digits Dataset (Mavi and Dikle) beside it, with
# a folder of JPEG files for each sign in sign_digits.
name: signs
task: image
data: {path: sign_digits, size: 64}
parameters:
  filters: {value: [16, 32, 32]}
  neurons: 64
  dropout: [0.25, 0.5]
  learning_rate: [0.001, 0.003]
  zoom: 0.1
  shear: 0.1
  batch_size: 16
  epochs: [15, 30]
