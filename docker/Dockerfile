# From the repository's root: docker build --file docker/Dockerfile --tag venn .
ARG BASE=debian:bookworm-slim

FROM ${BASE} AS build
WORKDIR /source
COPY scripts/install-packages scripts/
RUN scripts/install-packages server
COPY . .
RUN cmake --preset release \
 && cmake --build build --target venn-server venn-check \
 && cmake --install build --component server --strip

FROM ${BASE}
# The user has the name and ids of the Redis image's, so that its volumes and `--user` flags fit.
# Debian's redis-check-rdb is the whole of Redis, and is Sentinel when called by that name.
# The redis-ha chart's hooks use `[[` under /bin/sh, which Debian's dash lacks.
RUN groupadd --system --gid 999 redis \
 && useradd --system --uid 999 --gid redis --home-dir /data redis \
 && install --directory --owner redis --group redis --mode 1777 /data \
 && apt-get update \
 && apt-get install --yes --no-install-recommends liblzf1 libssl3 redis-tools \
 && apt-get clean \
 && rm -r /var/lib/apt/lists/* \
 && ln --symbolic --force bash /bin/sh \
 && ln --symbolic venn-server /usr/local/bin/redis-server \
 && ln --symbolic venn-server /usr/local/bin/valkey-server \
 && ln --symbolic /usr/bin/redis-cli /usr/local/bin/valkey-cli \
 && ln --symbolic /usr/bin/redis-benchmark /usr/local/bin/valkey-benchmark \
 && ln --symbolic redis-check /usr/local/bin/redis-check-aof \
 && ln --symbolic redis-check /usr/local/bin/redis-check-rdb \
 && ln --symbolic /usr/bin/redis-check-rdb /usr/local/bin/redis-sentinel
COPY --from=build /usr/local/bin/venn-server /usr/local/bin/venn-check /usr/local/bin/
COPY docker/docker-entrypoint.sh docker/redis-check docker/venn-health /usr/local/bin/
# Bitnami's charts source this file of their own image. With Sentinel they would go on without its
# functions, and every node would start as a primary.
RUN mkdir --parents /opt/bitnami/scripts \
 && printf '%s\n' 'case $0 in */start-node.sh | */start-sentinel.sh)' \
      "  echo \"With Sentinel, this chart needs Bitnami's own image: see Venn's docs/deployment.md\" >&2" \
      '  exit 1' 'esac' >/opt/bitnami/scripts/libos.sh

# A container is reached only through the ports that it publishes. The server reads these before
# its config file and flags, which therefore win.
ENV VENN_DEFAULTS="--bind * -::* --protected-mode no"
WORKDIR /data
VOLUME /data
EXPOSE 6379
HEALTHCHECK --interval=5s --timeout=3s --start-period=5m CMD ["venn-health"]
ENTRYPOINT ["docker-entrypoint.sh"]
CMD ["venn-server"]
