# Says, minute by minute, whether a room is occupied. It wants two files of the Occupancy Detection
# data (Candanedo and Feldheim) beside it.
name: occupancy
task: label
data:
  path: occupancy_datatraining.txt
  test: occupancy_datatest2.txt
  target: Occupancy
  features: [Temperature, Humidity, Light, CO2, HumidityRatio]
parameters:
  cell: [lstm, peephole_lstm]
  neurons: [8, 16]
  learning_rate: [0.003, 0.01]
  window: 60
  batch_size: 8
  clip_norm: 1
  epochs: [5, 10, 20]
