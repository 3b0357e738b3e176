# The tools of `make package` and `make package-cuda`.
channels: [conda-forge, nodefaults]
dependencies:
  - hatchling=1
  - patchelf=0.19
  - pyelftools=0.32
  - python=3.13
  - rattler-build=0.63
  - wheel=0.48
  - zstd=1.5
