# One server with TLS, client certificates and a least-rights user. The steps are in docs/security.md.
name: venn-secure

services:
  venn:
    image: venn
    build:
      context: ../..
      dockerfile: docker/Dockerfile
    command: [venn-server, /etc/venn.conf]
    user: redis
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    environment:
      VENN_HEALTH_FLAGS: >-
        --tls --cacert /run/venn/ca.crt --cert /run/venn/server.crt --key /run/venn/server.key
    ports:
      - 127.0.0.1:6379:6379
    volumes:
      - ./venn.conf:/etc/venn.conf:ro
      - ./secrets/server:/run/venn:ro
      - data:/data
    # Time to save a large data set.
    stop_grace_period: 1m
    restart: unless-stopped

volumes:
  data:
