# PostgreSQL, the API and a worker. See docs/operations.md.
#   echo "LINKWISE_API_KEY=$(openssl rand -hex 24)" > .env
#   docker compose up --build --wait
# `--profile opensearch` adds OpenSearch and a mirror. See docs/mirror.md.
# `--profile ray` adds a Ray cluster to train on. See docs/training.md.
name: linkwise

x-linkwise: &linkwise
  build: .
  init: true
  restart: unless-stopped
  stop_grace_period: 30s
  env_file:
    - path: .env # any other LINKWISE_* setting
      required: false
  environment:
    LINKWISE_API_KEY: ${LINKWISE_API_KEY:?put a key of your choice in the file .env}
    LINKWISE_DATABASE_URL: postgresql://linkwise@postgres/linkwise
    PGPASSWORD: &password ${POSTGRES_PASSWORD:-linkwise}
  volumes:
    - artefacts:/data/artefacts
  depends_on:
    postgres:
      condition: service_healthy

x-ray: &ray
  profiles: [ray]
  build: .
  init: true
  restart: unless-stopped
  # Left to itself, Ray sizes its object store by the host's memory, and it outgrows /dev/shm.
  entrypoint: [ray, start, --block, --disable-usage-stats, --object-store-memory=3800000000]
  shm_size: 4gb
  environment:
    RAY_AUTH_MODE: token
    RAY_AUTH_TOKEN: ${RAY_AUTH_TOKEN:-}
    RAY_USAGE_STATS_REPORT_URL: nowhere
    GRPC_ENABLE_FORK_SUPPORT: "0" # see https://github.com/ray-project/ray/issues/63202
  networks: [ray]
  healthcheck:
    disable: true # the image's is the API's

services:
  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: linkwise
      POSTGRES_PASSWORD: *password
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      # Over TCP: while it sets itself up, the server already answers on its socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, linkwise]
      interval: 2s
      retries: 30

  api:
    <<: *linkwise
    command: [serve, --host, 0.0.0.0, --workers, "2", --no-worker]
    ports:
      - 127.0.0.1:8000:8000
    healthcheck:
      start_period: 60s # the test itself, of /readyz, is the image's

  worker:
    <<: *linkwise
    command: [worker]
    networks: [default, ray]
    healthcheck:
      # The worker touches this file each time it reaches the database.
      test: [CMD-SHELL, "find /data/worker.alive -mmin -1 | grep -q ."]
      interval: 10s
      start_period: 60s

  opensearch:
    profiles: [opensearch]
    image: opensearchproject/opensearch:3.5.0
    restart: unless-stopped
    environment:
      discovery.type: single-node
      DISABLE_INSTALL_DEMO_CONFIG: "true"
      DISABLE_SECURITY_PLUGIN: "true" # so it is published on loopback only
      OPENSEARCH_JAVA_OPTS: -Xms1g -Xmx1g
    ports:
      - 127.0.0.1:9200:9200
    volumes:
      - opensearch:/usr/share/opensearch/data
    healthcheck:
      test: [CMD, curl, --fail, --silent, "http://127.0.0.1:9200/_cluster/health"]
      interval: 5s
      start_period: 120s

  mirror:
    profiles: [opensearch]
    build: .
    init: true
    restart: unless-stopped
    command: [mirror, "http://opensearch:9200", --index, linkwise, --follow]
    environment:
      LINKWISE_URL: http://api:8000
      LINKWISE_API_KEY: ${MIRROR_KEY:-${LINKWISE_API_KEY}} # a read key will do
    healthcheck:
      disable: true # the image's is the API's
    depends_on:
      api:
        condition: service_healthy
      opensearch:
        condition: service_healthy

  ray-head:
    <<: *ray
    command: [--head, --num-cpus=0, --include-dashboard=false]

  ray-node:
    <<: *ray
    command: ["--address=ray-head:6379"]
    scale: 2
    depends_on: [ray-head]

networks:
  ray:
    internal: true # Ray runs any code that it is sent, so only the worker may reach it

volumes:
  opensearch:
  postgres:
  artefacts:
