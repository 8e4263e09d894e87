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
RUN groupadd --system --gid 999 redis \
 && useradd --system --uid 999 --gid redis --home-dir /data redis \
 && install --directory --owner redis --group redis --mode 1777 /data \
 && apt-get update \
 && apt-get install --yes --no-install-recommends liblzf1 libssl3 redis-tools \
 && apt-get clean \
 && rm -r /var/lib/apt/lists/* \
 && ln --symbolic venn-server /usr/local/bin/redis-server \
 && ln --symbolic venn-server /usr/local/bin/valkey-server \
 && ln --symbolic /usr/bin/redis-cli /usr/local/bin/valkey-cli \
 && ln --symbolic /usr/bin/redis-benchmark /usr/local/bin/valkey-benchmark \
 && ln --symbolic /usr/bin/redis-check-rdb /usr/local/bin/redis-sentinel
COPY --from=build /usr/local/bin/venn-server /usr/local/bin/venn-check /usr/local/bin/
COPY docker/docker-entrypoint.sh docker/redis-check-aof docker/venn-health /usr/local/bin/

# A container is reached only through the ports that it publishes. The server reads these before
# its config file and flags, which therefore win.
ENV VENN_DEFAULTS="--bind * -::* --protected-mode no"
WORKDIR /data
VOLUME /data
EXPOSE 6379
HEALTHCHECK --interval=5s --timeout=3s --start-period=5m CMD ["venn-health"]
ENTRYPOINT ["docker-entrypoint.sh"]
CMD ["venn-server"]
