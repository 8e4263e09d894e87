# A primary, two replicas and three unmodified Sentinels, which know the primary as "venn":
#   docker compose --file docker/compose.sentinel.yaml up --build
#
# Sentinel tells clients addresses on this network, so applications join it and no port is
# published. The addresses are fixed because a stopped container's name does not resolve, just when
# Sentinel needs it to.
name: venn-sentinel

# Sentinel records roles in each node's config file and its own state in its own. Both kinds are
# written at the first start only, so that a restart keeps the outcome of a failover.
x-node: &node
  build:
    context: ..
    dockerfile: docker/Dockerfile
  user: redis
  command:
    - sh
    - -ec
    - |
      [ -e venn.conf ] || printf '%s\n' 'appendonly yes' "$$FIRST_ROLE" >venn.conf
      exec venn-server venn.conf

x-sentinel: &sentinel
  image: redis:8.8
  user: redis
  command:
    - sh
    - -ec
    - |
      [ -e sentinel.conf ] || printf '%s\n' \
        'sentinel monitor venn 172.29.0.11 6379 2' \
        'sentinel down-after-milliseconds venn 5000' \
        'sentinel failover-timeout venn 30000' >sentinel.conf
      exec redis-sentinel sentinel.conf

services:
  node-1:
    <<: *node
    networks: { default: { ipv4_address: 172.29.0.11 } }
    volumes: [node-1:/data]
  node-2:
    <<: *node
    environment: { FIRST_ROLE: replicaof 172.29.0.11 6379 }
    networks: { default: { ipv4_address: 172.29.0.12 } }
    volumes: [node-2:/data]
  node-3:
    <<: *node
    environment: { FIRST_ROLE: replicaof 172.29.0.11 6379 }
    networks: { default: { ipv4_address: 172.29.0.13 } }
    volumes: [node-3:/data]
  sentinel-1:
    <<: *sentinel
    networks: { default: { ipv4_address: 172.29.0.21 } }
    volumes: [sentinel-1:/data]
  sentinel-2:
    <<: *sentinel
    networks: { default: { ipv4_address: 172.29.0.22 } }
    volumes: [sentinel-2:/data]
  sentinel-3:
    <<: *sentinel
    networks: { default: { ipv4_address: 172.29.0.23 } }
    volumes: [sentinel-3:/data]

networks:
  default:
    ipam:
      config:
        # Other containers get addresses from the upper half.
        - { subnet: 172.29.0.0/24, ip_range: 172.29.0.128/25 }

volumes:
  node-1:
  node-2:
  node-3:
  sentinel-1:
  sentinel-2:
  sentinel-3:
