gain: 1.0
