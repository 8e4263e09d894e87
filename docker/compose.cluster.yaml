# Three shards, each a primary and a replica, and three unmodified Sentinels:
#   docker compose --file docker/compose.cluster.yaml up --build
#
# Nodes tell clients addresses on this network, so applications join it and no port is published.
# The addresses are fixed because a stopped container's name does not resolve, just when Sentinel
# needs it to.
name: venn-cluster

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
      [ -e venn.conf ] || cat >venn.conf <<END
      appendonly yes
      cluster-enabled yes
      cluster-shard a 172.30.0.11 6379 0-5460
      cluster-shard b 172.30.0.21 6379 5461-10922
      cluster-shard c 172.30.0.31 6379 10923-16383
      cluster-sentinel 172.30.0.101 26379
      cluster-sentinel 172.30.0.102 26379
      cluster-sentinel 172.30.0.103 26379
      $$FIRST_ROLE
      END
      exec venn-server venn.conf

x-sentinel: &sentinel
  image: redis:8.8
  user: redis
  command:
    - sh
    - -ec
    - |
      [ -e sentinel.conf ] || for shard in 'a 172.30.0.11' 'b 172.30.0.21' 'c 172.30.0.31'; do
        echo "sentinel monitor $$shard 6379 2"
        echo "sentinel down-after-milliseconds $${shard% *} 5000"
        echo "sentinel failover-timeout $${shard% *} 30000"
      done >sentinel.conf
      exec redis-sentinel sentinel.conf

services:
  a-1:
    <<: *node
    networks: { default: { ipv4_address: 172.30.0.11 } }
    volumes: [a-1:/data]
  a-2:
    <<: *node
    environment: { FIRST_ROLE: replicaof 172.30.0.11 6379 }
    networks: { default: { ipv4_address: 172.30.0.12 } }
    volumes: [a-2:/data]
  b-1:
    <<: *node
    networks: { default: { ipv4_address: 172.30.0.21 } }
    volumes: [b-1:/data]
  b-2:
    <<: *node
    environment: { FIRST_ROLE: replicaof 172.30.0.21 6379 }
    networks: { default: { ipv4_address: 172.30.0.22 } }
    volumes: [b-2:/data]
  c-1:
    <<: *node
    networks: { default: { ipv4_address: 172.30.0.31 } }
    volumes: [c-1:/data]
  c-2:
    <<: *node
    environment: { FIRST_ROLE: replicaof 172.30.0.31 6379 }
    networks: { default: { ipv4_address: 172.30.0.32 } }
    volumes: [c-2:/data]
  sentinel-1:
    <<: *sentinel
    networks: { default: { ipv4_address: 172.30.0.101 } }
    volumes: [sentinel-1:/data]
  sentinel-2:
    <<: *sentinel
    networks: { default: { ipv4_address: 172.30.0.102 } }
    volumes: [sentinel-2:/data]
  sentinel-3:
    <<: *sentinel
    networks: { default: { ipv4_address: 172.30.0.103 } }
    volumes: [sentinel-3:/data]

networks:
  default:
    ipam:
      config:
        # Other containers get addresses from the upper half.
        - { subnet: 172.30.0.0/24, ip_range: 172.30.0.128/25 }

volumes:
  a-1:
  a-2:
  b-1:
  b-2:
  c-1:
  c-2:
  sentinel-1:
  sentinel-2:
  sentinel-3:
