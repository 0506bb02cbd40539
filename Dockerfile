# fovea-server, with the command line beside it. docs/operating.md says how to run it.
# BASE is any image of Debian 13. Only a build for another architecture needs BuildKit.
ARG BASE=docker.io/library/debian:13-slim
# The compiler is never emulated: it cross-compiles. Docker's older builder sets neither BUILDPLATFORM nor TARGETARCH,
# and takes "linux" to mean its own architecture.
ARG COMPILER_PLATFORM=${BUILDPLATFORM:-linux}

# This stage comes first, since older buildah would give it the platform of the stage before.
FROM ${BASE} AS target
RUN install -d -o 10001 -g 10001 -m 700 /var/lib/fovea

FROM --platform=${COMPILER_PLATFORM} ${BASE} AS build
ARG TARGETARCH
ENV DEB_HOST_ARCH=${TARGETARCH}
WORKDIR /src
COPY scripts/common.sh scripts/
COPY scripts/packages scripts/packages
RUN bash -c 'source scripts/common.sh && install_packages build package' scripts/build
COPY . .
# To use a cache from outside, mount it and give its folder, and its locale, which is a part of every key.
ARG CCACHE_DIR=/var/cache/ccache
ARG LANG
RUN scripts/package deb

FROM target
COPY --from=build /src/build/packages/fovea_*.deb /tmp/
RUN apt-get update -qq \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends ca-certificates /tmp/fovea_*.deb \
 && apt-get clean && rm -rf /var/lib/apt/lists/* /tmp/fovea_*.deb

# It writes to /var/lib/fovea alone, and with FOVEA_DATABASE not even there, so the root can be read-only.
USER 10001:10001
ENV FOVEA_LISTEN=0.0.0.0:50051 FOVEA_METRICS_LISTEN=0.0.0.0:9464 FOVEA_STATE=/var/lib/fovea
EXPOSE 50051 9464
HEALTHCHECK --interval=10s --timeout=5s --start-period=20s CMD ["fovea-server", "--probe"]
ENTRYPOINT ["fovea-server"]
