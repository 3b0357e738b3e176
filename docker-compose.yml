# A watched fleet on one machine: `docker compose up`. docs/deploy.md is the manual.
name: trawl

x-confined: &confined
  read_only: true
  cap_drop: [ALL]
  security_opt: [no-new-privileges]

# The root is read-only, so each container gets a volume of its own for scratch files. A tmpfs would
# hold programs' outputs in memory.
x-scratch: &scratch {type: volume, target: /tmp}

x-trawl: &trawl
  <<: *confined
  image: trawl:local
  pull_policy: never # `credentials` builds it.

x-client: &client
  TRAWL_SERVER: coordinator:7411
  TRAWL_CERTIFICATE: /etc/trawl/certificate.pem
  TRAWL_TOKEN_FILE: /etc/trawl/token

x-health: &health
  interval: 10s
  timeout: 5s
  retries: 6
  start_period: 60s

x-worker: &worker
  <<: *trawl
  environment: *client
  volumes:
    - worker-credentials:/etc/trawl:ro
    - cache:/var/cache/trawl
    - *scratch
  depends_on: [coordinator] # So that it is stopped first, and has somewhere to hand its runs.
  stop_grace_period: 5m # That takes over 10 s only to upload a large checkpoint.
  healthcheck:
    <<: *health
    test: [CMD, curl, -fsS, -o, /dev/null, "http://127.0.0.1:7413/metrics"]
  restart: unless-stopped

services:
  # Creates whichever secrets are missing, and exits. Each reader gets a volume of its own, and
  # mounts it where its image has no folder, or Docker would give the volume to that one's owner.
  credentials:
    <<: *trawl
    # For sweeps of images, put TRAWL_TARGET=libtorch in the file .env.
    build: {context: ., dockerfile: deploy/Dockerfile, target: "${TRAWL_TARGET:-cpu}"}
    pull_policy: build
    command: [/opt/trawl/share/trawl/compose/credentials.sh, /var/lib/trawl, /credentials]
    network_mode: none
    volumes:
      - state:/var/lib/trawl
      - user-credentials:/credentials/user
      - worker-credentials:/credentials/worker
      - grafana-credentials:/credentials/grafana

  coordinator:
    <<: *trawl
    command:
      - trawl-coordinator
      - --state=/var/lib/trawl
      - --listen=0.0.0.0:7411
      - --metrics-listen=0.0.0.0:7412
    ports: ["127.0.0.1:7411:7411"]
    volumes: [state:/var/lib/trawl, *scratch]
    depends_on:
      credentials: {condition: service_completed_successfully}
    healthcheck:
      <<: *health
      test: [CMD, curl, -fsS, -o, /dev/null, "http://127.0.0.1:7412/metrics"]
    restart: unless-stopped

  # One worker takes every core. For several: TRAWL_CORES=4 docker compose up --scale worker=3
  worker:
    <<: *worker
    command: [trawl-worker, --metrics-listen=127.0.0.1:7413]
    cpus: ${TRAWL_CORES:-0}

  gpu-worker:
    <<: *worker
    profiles: [gpu]
    image: trawl-cuda:local
    build: {context: ., dockerfile: deploy/Dockerfile, target: cuda}
    pull_policy: build
    command: [trawl-worker, --device=cuda, --metrics-listen=127.0.0.1:7413]
    deploy:
      resources:
        reservations:
          devices: [{driver: nvidia, count: 1, capabilities: [gpu]}]

  # The command line, on the current folder: docker compose run --rm trawl run sweep.yaml
  trawl:
    <<: *trawl
    profiles: [cli]
    entrypoint: [trawl]
    environment: *client
    working_dir: /work
    volumes:
      - user-credentials:/etc/trawl:ro
      - ${PWD:-.}:/work:ro
      - *scratch

  prometheus:
    <<: *confined
    image: prom/prometheus:v3.5.0
    ports: ["127.0.0.1:9090:9090"]
    volumes:
      - ./deploy/prometheus:/etc/prometheus:ro
      - prometheus:/prometheus
    healthcheck:
      <<: *health
      test: [CMD, wget, -qO, /dev/null, "http://127.0.0.1:9090/-/ready"]
    restart: unless-stopped

  grafana:
    <<: *confined
    image: grafana/grafana:12.1.1
    environment:
      GF_SECURITY_ADMIN_PASSWORD__FILE: /etc/trawl/password
    env_file: deploy/grafana/settings.env
    ports: ["127.0.0.1:3000:3000"]
    volumes:
      - ./deploy/grafana/provisioning:/etc/grafana/provisioning:ro
      - ./deploy/grafana/dashboards:/etc/grafana/dashboards:ro
      - grafana-credentials:/etc/trawl:ro
      - grafana:/var/lib/grafana
    tmpfs: [/tmp]
    depends_on:
      credentials: {condition: service_completed_successfully}
    healthcheck:
      <<: *health
      test: [CMD, wget, -qO, /dev/null, "http://127.0.0.1:3000/api/health"]
    restart: unless-stopped

volumes:
  state:
  cache:
  prometheus:
  grafana:
  user-credentials:
  worker-credentials:
  grafana-credentials:
