# The tools of `make test-deploy`. docs/deploy.md names those that come from Debian.
channels: [conda-forge, nodefaults]
dependencies:
  - cloudpickle=3
  - docker-compose=5.5
  - etcd=3.4
  - kubernetes-client=1.34
  - kubernetes-server=1.34
  - opentofu=1.11
  - pip
  - prometheus=2.34
  - pytest=9
  - python=3.13
  - terraform-provider-google=7.33
  - terraform-provider-random=3.9
  - terraform-provider-tls=4.3
