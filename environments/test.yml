# What `make test` checks Trawl's output with: the metrics, alerts and dashboards, and exported models.
# Pillow and SciPy write the files that it reads.
channels: [conda-forge, nodefaults]
dependencies:
  - nodejs=24
  - onnxruntime=1.24=*cpu
  - pillow=12
  - prometheus=2.34
  - python=3.13
  - pytorch=2.10=cpu_mkl*
  - safetensors=0.7
  - scipy=1
