# Everything that `make build`, `make demo` and `make test` need.
channels: [conda-forge, nodefaults]
dependencies:
  # Toolchain
  - cxx-compiler=2.0
  - gxx=15
  - cmake=4.4
  - ninja=1.13
  - ccache=4
  - mold=2.40
  # Libraries
  - cli11=2.7
  - cpp-httplib=0.43
  - eigen=5.0
  - expat=2.8
  - fast_float=8.1
  - fmt=12.1
  - icu=78
  - libarrow=25.0
  - libboost-headers=1.91
  - libgit2=1.9
  - libgrpc=1.82
  - libhwy=1.4
  - libjpeg-turbo=3
  - libmatio=1.5
  - libonnx=1.22
  - libparquet=25.0
  - libpng=1.6
  - libprotobuf=7.35
  - libsndfile=1.2
  - libtorch=2.14=cpu_mkl*
  - libzip=1
  - nlohmann_json=3.12
  - openssl=3
  - prometheus-cpp=1.3
  - soxr=0.1
  - spdlog=1.17
  - sqlitecpp=3.3
  - yaml-cpp=0.8
  # Tests and the demo's data
  - gmock=1.17
  - gtest=1.17
  - pytest=9
  - python=3.13
  - vega_datasets=0.9
