# What `make test` tries the Python package, its notebook and W&B's scripts with.
channels: [conda-forge, nodefaults]
dependencies:
  - cloudpickle=3
  - hatchling=1
  - hydra-core=1.3
  - ipykernel=7
  - nbclient=0.11
  - pandas=3
  - pip
  - polars=1
  - pytest=9
  - python=3.12
  - tqdm=4
  - wandb=0.25
