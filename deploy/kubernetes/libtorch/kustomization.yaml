# CPU workers that have LibTorch, beside ../base. Sweeps of images go only to these, or to GPUs.
namespace: trawl
namePrefix: libtorch-
resources: [../worker]
labels:
  - pairs: {app.kubernetes.io/name: trawl-libtorch-worker}
    includeSelectors: true
images:
  - {name: trawl, newName: trawl-libtorch}
