# Never run: no Docker engine was at hand. docs/operations.md has the steps, and what was checked instead.
name: disco

x-disco: &disco
  build: .
  init: true
  # Optional settings, such as ANTHROPIC_API_KEY and DISCO_SMTP_HOST, go in the same file.
  env_file: .env
  environment:
    DISCO_URL: ${DISCO_URL:?set it in .env}
    DISCO_SECRET_KEY: ${DISCO_SECRET_KEY:?set it in .env}
    DATABASE_URL: postgresql://disco:${POSTGRES_PASSWORD:?set it in .env}@postgres/disco
    DISCO_REDIS_URL: redis://:${REDIS_PASSWORD:?set it in .env}@redis/0
    DISCO_TRUSTED_PROXIES: 172.28.51.0/24
  depends_on:
    migrate: {condition: service_completed_successfully}
  restart: unless-stopped

services:
  # Also runs the operator's commands: docker compose run --rm migrate backup /data/monday.zip
  migrate:
    <<: *disco
    command: [migrate]
    restart: "no"
    volumes: [data:/data, signing-key:/keys/signing, public-keys:/keys/public]
    depends_on:
      postgres: {condition: service_healthy}
      redis: {condition: service_started}

  web:
    <<: *disco
    command: [web, --host, 0.0.0.0]
    volumes: [signing-key:/keys/signing:ro, public-keys:/keys/public:ro]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as u; u.urlopen('http://127.0.0.1:8000/healthz?only=web')"]
      interval: 10s
      start_period: 30s

  worker:
    <<: *disco
    command: [worker]
    volumes: [public-keys:/keys/public:ro]

  proxy:
    image: nginx:stable
    ports: ["80:80", "443:443"]
    volumes: [./docs/deploy/nginx.conf:/etc/nginx/conf.d/default.conf:ro, ./tls:/etc/nginx/tls:ro]
    depends_on:
      # nginx looks the web server's address up once, at its start.
      web: {condition: service_healthy, restart: true}
    restart: unless-stopped

  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: disco
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes: [postgres:/var/lib/postgresql/data]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, disco]
      interval: 2s
      retries: 30
    restart: unless-stopped

  redis:
    image: redis:7
    # It holds the logs' signed tips, so it must keep its data.
    command: [redis-server, --appendonly, "yes", --requirepass, "${REDIS_PASSWORD}"]
    volumes: [redis:/data]
    restart: unless-stopped

networks:
  default:
    ipam: {config: [{subnet: 172.28.51.0/24}]}

volumes: {data: {}, signing-key: {}, public-keys: {}, postgres: {}, redis: {}}
