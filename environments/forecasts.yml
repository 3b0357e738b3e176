# The forecaster that `make bench-quality` compares Trawl's default sweep with, and Seattle's data.
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.12
  - statsforecast=2.0
  - vega_datasets=0.9
