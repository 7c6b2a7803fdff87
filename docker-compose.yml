# The full size on one machine. Run scripts/configure first; docs/deploy.md has the rest.
# It writes .env. Further settings go in linkcard.env, or in trusted.env if they are secret.
name: linkcard

x-service: &service
  restart: unless-stopped
  security_opt: ["no-new-privileges:true"]
  logging: {driver: local} # It rotates.

x-health: &health
  interval: 5s
  timeout: 4s
  retries: 3
  start_period: 2m

x-linkcard: &linkcard
  <<: *service
  build: .
  init: true
  read_only: true
  tmpfs: ["/tmp:size=256m,mode=1777"]
  cap_drop: [ALL]
  stop_grace_period: 40s
  env_file: [{path: linkcard.env, required: false}]
  healthcheck:
    <<: *health
    test: [CMD, wget, -qO-, "http://127.0.0.1:9100/healthz"]

x-metrics: &metrics
  LINKCARD_METRICS_HOST: 0.0.0.0 # The port is not published.
  LINKCARD_METRICS_PORT: 9100

x-trusted: &trusted
  <<: *linkcard
  env_file: [{path: linkcard.env, required: false}, {path: trusted.env, required: false}]
  environment:
    <<: *metrics
    LINKCARD_PUBLIC_URL: ${LINKCARD_PUBLIC_URL:?run scripts/configure}
    SECRET_KEY: ${SECRET_KEY:?run scripts/configure}
    DATABASE_URL: postgres://linkcard:${POSTGRES_PASSWORD:?run scripts/configure}@postgres/linkcard
    REDIS_URL: redis://:${CACHE_PASSWORD:?run scripts/configure}@cache
    CELERY_BROKER_URL: redis://:${BROKER_PASSWORD:?run scripts/configure}@broker
    AWS_S3_ENDPOINT_URL: http://storage:8333
    AWS_STORAGE_BUCKET_NAME: linkcard
    AWS_ACCESS_KEY_ID: linkcard
    AWS_SECRET_ACCESS_KEY: ${STORAGE_PASSWORD:?run scripts/configure}
  depends_on:
    postgres: {condition: service_healthy}
    cache: {condition: service_healthy}
    broker: {condition: service_healthy}
    storage: {condition: service_healthy}

x-isolated: &isolated
  <<: *linkcard
  environment:
    <<: *metrics
    CELERY_BROKER_URL: redis://fetch:${BROKER_FETCH_PASSWORD:?run scripts/configure}@broker
    LINKCARD_EGRESS_PROXY: http://proxy:3128
  networks: [fetching, egress]
  pids_limit: 1024
  mem_limit: 2g
  depends_on:
    broker: {condition: service_healthy}
    proxy: {condition: service_healthy}

x-internal: &internal
  internal: true
  driver_opts:
    # Or the host would have an address here, and what listens on it could be reached.
    com.docker.network.bridge.inhibit_ipv4: "true"

services:
  web: # It and the store worker migrate as they start, one at a time.
    <<: *trusted
    command: [serve, --host, 0.0.0.0, --workers, "${WEB_WORKERS:-2}"]
    ports: ["${WEB_ADDRESS:-127.0.0.1:8000}:8000"]
    networks: [front, data, tasks]
    ulimits: {nofile: 65536}
    healthcheck:
      <<: *health
      test: [CMD, wget, -qO-, "http://127.0.0.1:8000/healthz"]

  store:
    <<: *trusted
    command: [worker, store]
    networks: [front, data, tasks]

  beat:
    <<: *trusted
    command: [beat]
    networks: [tasks]

  fetch:
    <<: *isolated
    command: [worker, fetch, --recycle-seconds, "3600"]
    deploy: {replicas: "${FETCH_WORKERS:-2}"}

  headless:
    <<: *isolated
    profiles: [headless]
    build: {context: ., target: headless}
    command: [worker, fetch, --queues, headless, --threads, "2", --recycle-seconds, "900"]

  proxy:
    <<: *linkcard
    command: [egress_proxy, --host, 0.0.0.0]
    environment: *metrics
    networks: [egress, internet]

  postgres:
    <<: *service
    image: postgres:17-alpine
    command: [postgres, -c, max_connections=300]
    environment:
      POSTGRES_USER: linkcard
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?run scripts/configure}
    volumes: ["postgres:/var/lib/postgresql/data"]
    shm_size: 256m
    networks: [data]
    healthcheck:
      <<: *health
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, linkcard]

  cache:
    <<: *service
    image: redis:7.4-alpine
    command:
      [redis-server, --requirepass, "${CACHE_PASSWORD:?run scripts/configure}", --save, "",
       --maxmemory, "${CACHE_MEMORY:-512mb}", --maxmemory-policy, allkeys-lru]
    environment:
      REDISCLI_AUTH: ${CACHE_PASSWORD:?run scripts/configure}
    networks: [data]
    healthcheck: &redis-health
      <<: *health
      test: [CMD, redis-cli, -e, ping]

  broker:
    <<: *service
    image: redis:7.4-alpine
    # Fetch workers log in as a user who can neither run scripts nor reconfigure the server.
    command:
      [redis-server, --requirepass, "${BROKER_PASSWORD:?run scripts/configure}", --save, "",
       --appendonly, "yes", --maxmemory, 1gb, --maxmemory-policy, noeviction,
       --user, fetch, "on", ">${BROKER_FETCH_PASSWORD:?run scripts/configure}",
       "~*", +@all, -@admin, -@dangerous, -@scripting]
    environment:
      REDISCLI_AUTH: ${BROKER_PASSWORD:?run scripts/configure}
    volumes: ["broker:/data"]
    networks: [tasks, fetching]
    healthcheck: *redis-health

  storage: # The first write makes the bucket. Only the S3 side listens beyond loopback.
    <<: *service
    image: chrislusf/seaweedfs:4.09
    command:
      [server, -dir=/data, -ip=127.0.0.1, -s3, -s3.ip.bind=0.0.0.0, -s3.port.iceberg=0,
       -master.peers=none, -master.telemetry=false, -master.volumePreallocate=false,
       -master.volumeSizeLimitMB=256, -volume.max=0, -volume.preStopSeconds=0]
    environment:
      AWS_ACCESS_KEY_ID: linkcard
      AWS_SECRET_ACCESS_KEY: ${STORAGE_PASSWORD:?run scripts/configure}
    volumes: ["storage:/data"]
    networks: [data]
    healthcheck:
      <<: *health
      test: [CMD, wget, -qO-, "http://127.0.0.1:8333/healthz"]

networks:
  front: {} # The published port, and the way to a CDN's purge address or a managed store.
  data: *internal
  tasks: *internal
  fetching: *internal
  egress: *internal
  internet: {}

volumes:
  postgres:
  broker:
  storage:
