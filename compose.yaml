# Vigie with a separate Postgres. docs/install.md has the steps.
name: vigie

services:
  vigie:
    build: .
    restart: unless-stopped
    init: true
    depends_on:
      postgres:
        condition: service_healthy
    environment:
      DATABASE_URL: postgres://vigie@postgres/vigie
      # Outside the URL, where it would need escaping.
      PGPASSWORD: &password ${POSTGRES_PASSWORD:?put it in .env, as docs/install.md shows}
    ports:
      - 127.0.0.1:8080:8080
    volumes:
      - data:/data
      - models:/models
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]

  postgres:
    image: postgres:17-bookworm
    restart: unless-stopped
    shm_size: 256mb
    environment:
      POSTGRES_USER: vigie
      POSTGRES_PASSWORD: *password
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, because the server that initialises the database listens only on a socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=vigie]
      interval: 5s
      timeout: 5s
      retries: 12

volumes:
  data:
  models:
  postgres:
