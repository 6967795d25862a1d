# A demo box on http://127.0.0.1:8765. docs/deploying.md says how to open it to others.
services:
  app:
    build: .
    init: true
    restart: unless-stopped
    stop_grace_period: 30s
    ports:
      - 127.0.0.1:8765:8765
    env_file:
      - path: .env
        required: false
    environment:
      HOST: 0.0.0.0
      PORT: 8765
      DATA_DIR: /data
      DUCKDB_EXTENSION_DIR: /app/extensions
      CONFIG_FILE: /app/config/plumbline.json
      DATABASE_URL: postgres://postgres@postgres/postgres
      OLLAMA_BASE_URL: ${OLLAMA_BASE_URL:-http://host.docker.internal:11434}
      # Safe only while the port is published on 127.0.0.1.
      AUTH: "off"
    extra_hosts:
      - host.docker.internal:host-gateway
    networks: [default, database]
    volumes:
      - cache:/data
      # Under /app, so that a toolset of your own finds the package that it imports.
      - ${CONFIG_DIR:-./config}:/app/config:ro
    depends_on:
      postgres:
        condition: service_healthy

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      # It is on a network that only the app joins, with no port published.
      POSTGRES_HOST_AUTH_METHOD: trust
    networks: [database]
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, postgres]
      interval: 2s
      retries: 30

  ollama:
    profiles: [ollama]
    image: ollama/ollama
    restart: unless-stopped
    volumes:
      - ollama:/root/.ollama
    healthcheck:
      test: [CMD, ollama, list]
      interval: 2s
      retries: 30

  ollama-pull:
    profiles: [ollama]
    image: ollama/ollama
    command: [pull, "${OLLAMA_PULL:-qwen3.5:9b}"]
    environment:
      OLLAMA_HOST: ollama:11434
    depends_on:
      ollama:
        condition: service_healthy

networks:
  database:
    internal: true

volumes:
  cache:
  postgres:
  ollama:
