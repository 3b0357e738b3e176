# The tuner that `make bench-search` compares Trawl's with. Its Gaussian process needs PyTorch and SciPy.
channels: [conda-forge, nodefaults]
dependencies:
  - greenlet
  - optuna=4
  - python=3.13
  - pytorch=2.10=cpu_mkl*
  - scipy=1
