# The training frameworks whose W&B loggers `make test-frameworks` runs under Trawl.
channels: [conda-forge, nodefaults]
dependencies:
  - accelerate=1
  - keras=3.15
  - lightning=2.6
  - pytest=9
  - python=3.12
  - pytorch=2.10=cpu_mkl*
  - tensorflow=2.*=cpu*  # W&B's Keras callbacks import it, whatever the backend.
  - transformers=5
  - wandb=0.25
