# Needs POSTGRES_PASSWORD, in the environment or in a .env file. See docs/operations.md.

x-toship: &toship
  build: .
  restart: unless-stopped
  init: true
  environment: &settings
    TOSHIP_DATABASE_URL: postgresql://toship@postgres/toship
    PGPASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD}
    TOSHIP_BROKER_URL: redis://redis:6379/0
    TOSHIP_LOG_FORMAT: json
    TOSHIP_LOG_LEVEL: info
  depends_on:
    postgres: {condition: service_healthy}
    redis: {condition: service_healthy}

x-often: &often
  interval: 10s
  timeout: 8s
  retries: 5
  start_period: 30s

services:
  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: toship
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      <<: *often
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, toship]

  redis:
    image: redis:7.2
    restart: unless-stopped
    volumes:
      - redis:/data
    healthcheck:
      <<: *often
      test: [CMD, redis-cli, ping]

  api:
    <<: *toship
    command: [toship, serve, --host, 0.0.0.0, --auth]
    ports:
      # Plain HTTP, so for this machine only: put a proxy with TLS in front.
      - 127.0.0.1:${TOSHIP_PORT:-8000}:8000
    healthcheck:
      <<: *often
      test: [CMD, python, -c, "import urllib.request as u; u.urlopen('http://127.0.0.1:8000/api/v1/health')"]

  worker:
    <<: *toship
    command: [toship, worker, --queue, cpu]
    healthcheck:
      <<: *often
      test: [CMD, toship, worker, --queue, cpu, --check]

  # docker compose --profile gpu up
  gpu-worker:
    <<: *toship
    profiles: [gpu]
    build:
      context: .
      args: {FLAVOUR: neural}
    command: [toship, worker, --queue, gpu]
    environment:
      <<: *settings
      TOSHIP_COMET_MODEL: ${TOSHIP_COMET_MODEL:-}
      TOSHIP_COMET_QE_MODEL: ${TOSHIP_COMET_QE_MODEL:-}
      TOSHIP_TRAINING_BASE: ${TOSHIP_TRAINING_BASE:-}
      TOSHIP_METRICX_MODEL: ${TOSHIP_METRICX_MODEL:-}
      TOSHIP_METRICX_TOKENIZER: ${TOSHIP_METRICX_TOKENIZER:-}
      # Named, so that a driver which is too old is an error, and not hours on the CPU.
      TOSHIP_DEVICE: cuda
      TOSHIP_PRECISION: ${TOSHIP_PRECISION:-}
      HF_TOKEN: ${HF_TOKEN:-}
    volumes:
      - models:/models
    deploy:
      resources:
        reservations:
          devices:
            - {driver: nvidia, count: 1, capabilities: [gpu]}
    healthcheck:
      <<: *often
      test: [CMD, toship, worker, --queue, gpu, --check]

  # docker compose --profile judge up
  judge-worker:
    <<: *toship
    profiles: [judge]
    command: [toship, worker, --queue, judge]
    environment:
      <<: *settings
      TOSHIP_JUDGE_URL: ${TOSHIP_JUDGE_URL:-}
      TOSHIP_JUDGE_MODEL: ${TOSHIP_JUDGE_MODEL:-}
      TOSHIP_JUDGE_API_KEY: ${TOSHIP_JUDGE_API_KEY:-}
      TOSHIP_JUDGE_CONCURRENCY: ${TOSHIP_JUDGE_CONCURRENCY:-}
      TOSHIP_JUDGE_DAILY_TOKENS: ${TOSHIP_JUDGE_DAILY_TOKENS:-}
      TOSHIP_JUDGE_MAX_TOKENS: ${TOSHIP_JUDGE_MAX_TOKENS:-}
      TOSHIP_JUDGE_TIMEOUT_SECONDS: ${TOSHIP_JUDGE_TIMEOUT_SECONDS:-}
    healthcheck:
      <<: *often
      test: [CMD, toship, worker, --queue, judge, --check]

volumes:
  models:
  postgres:
  redis:
