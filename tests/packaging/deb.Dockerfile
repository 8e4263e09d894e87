# Builds the .deb from a clone on one fresh Debian, and installs it on another that has no sources.
ARG BASE=debian:bookworm-slim

FROM ${BASE} AS build
RUN apt-get update && apt-get install --yes --no-install-recommends git
COPY venn.git /venn.git
RUN git clone file:///venn.git /source && /source/scripts/package

FROM ${BASE}
COPY --from=build /source/build/*.deb /tmp/
RUN apt-get update && apt-get install --yes --no-install-recommends /tmp/*.deb systemd
# In a step of its own, since it brings libraries that the package must ask for by itself.
RUN venn-server --version && apt-get install --yes --no-install-recommends redis-tools
