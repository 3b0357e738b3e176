gain: 0.5
