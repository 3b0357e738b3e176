# From the repository's root:
#   docker build -f deploy/Dockerfile -t trawl:local .
#   docker build -f deploy/Dockerfile -t trawl-libtorch:local --target libtorch .
#   docker build -f deploy/Dockerfile -t trawl-cuda:local --target cuda .
ARG BASE=debian:12.11-slim

FROM ${BASE} AS source
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates curl make
WORKDIR /src
COPY . .

# The cache keeps the conda-forge environments and the compiled objects between builds.
FROM source AS build-cpu
RUN --mount=type=cache,id=trawl,target=/root/.cache make trees

FROM source AS build-cuda
RUN --mount=type=cache,id=trawl,target=/root/.cache make trees-cuda

# curl is for health checks. A new volume takes its owner from the folder that it covers.
FROM ${BASE} AS runtime
RUN apt-get update && apt-get install -y --no-install-recommends curl \
 && rm -rf /var/lib/apt/lists/* \
 && useradd --uid 10001 --user-group --home-dir /var/cache/trawl trawl \
 && install -d -o trawl -g trawl -m 700 /var/lib/trawl /var/cache/trawl \
 && install -d -o trawl -g trawl /credentials/user /credentials/worker /credentials/grafana
ENV PATH=/opt/trawl/bin:$PATH
USER 10001:10001

# The worker alone. NVIDIA's container toolkit supplies the driver. GKE does not use the toolkit: it
# mounts the driver under /usr/local/nvidia, and leaves finding it to the image.
FROM runtime AS cuda
COPY --from=build-cuda /src/build/cuda/package/trawl-cuda /opt/trawl
ENV NVIDIA_DRIVER_CAPABILITIES=compute,utility
ENV LD_LIBRARY_PATH=/usr/local/nvidia/lib64
CMD ["trawl-worker", "--device", "cuda"]

FROM runtime AS programs
COPY --from=build-cpu /src/build/package/trawl /opt/trawl
CMD ["trawl", "--help"]

# All three programs, with LibTorch in a layer of its own.
FROM programs AS libtorch
COPY --from=build-cpu /src/build/package/trawl_libtorch /opt/trawl

# All three programs. The last stage is the default.
FROM programs AS cpu
