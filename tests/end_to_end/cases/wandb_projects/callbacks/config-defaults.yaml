width:
  desc: Units in the hidden layer
  value: 8
floor:
  value: 0.123456
