# One server with its data in a volume: docker compose --file docker/compose.yaml up
name: venn

services:
  venn:
    image: venn
    build:
      context: ..
      dockerfile: docker/Dockerfile
    command: --appendonly yes
    ports:
      # There is no password, so only this machine may connect.
      - 127.0.0.1:6379:6379
    volumes:
      - data:/data
    # Time to save a large data set.
    stop_grace_period: 1m
    restart: unless-stopped

volumes:
  data:
