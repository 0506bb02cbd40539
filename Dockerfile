# fovea-server, with the command line beside it. docs/operating.md says how to run it.
# BASE is any image of Debian 12. Nothing here needs BuildKit.
ARG BASE=docker.io/library/debian:12-slim

FROM ${BASE} AS build
WORKDIR /src
COPY scripts/common.sh scripts/
COPY scripts/packages/build.txt scripts/packages/package.txt scripts/packages/
RUN bash -c 'source scripts/common.sh && install_packages build package' scripts/build
COPY . .
# To use a cache from outside, mount it and give its folder, and its locale, which is a part of every key.
ARG CCACHE_DIR=/var/cache/ccache
ARG LANG
RUN scripts/package

FROM ${BASE}
COPY --from=build /src/build/packages/fovea_*.deb /tmp/
RUN apt-get update -qq \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends ca-certificates /tmp/fovea_*.deb \
 && apt-get clean && rm -rf /var/lib/apt/lists/* /tmp/fovea_*.deb \
 && install -d -o 10001 -g 10001 -m 700 /var/lib/fovea

# It writes to /var/lib/fovea alone, and with FOVEA_DATABASE not even there, so the root can be read-only.
USER 10001:10001
ENV FOVEA_LISTEN=0.0.0.0:50051 FOVEA_METRICS_LISTEN=0.0.0.0:9464 FOVEA_STATE=/var/lib/fovea
EXPOSE 50051 9464
HEALTHCHECK --interval=10s --timeout=5s --start-period=20s CMD ["fovea-server", "--probe"]
ENTRYPOINT ["fovea-server"]
