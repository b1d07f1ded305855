# The targets are gateway, markdown, files, web and tokens. Build from the repository's root:
#   docker build -f deploy/Dockerfile --target gateway -t devkit-gateway .
ARG RUST_IMAGE=rust:1.95-slim-trixie
ARG DEBIAN_IMAGE=debian:trixie-slim

# The manifests, with empty sources. An edit to the code leaves them the same, so the dependencies stay cached.
FROM ${RUST_IMAGE} AS skeleton
WORKDIR /src
COPY . .
RUN find . -type f ! -name 'Cargo.*' ! -path './.cargo/*' ! -name lib.rs ! -name main.rs ! -name build.rs -delete \
 && find . -type d -empty -delete \
 && find . -name '*.rs' | while read -r file; do printf '#![allow(warnings)]\nfn main() {}\n' >"$file"; done

FROM ${RUST_IMAGE} AS build
ARG PROGRAMS="devkit devkit-markdown devkit-files devkit-web"
# A Cargo profile whose folder under target/ has its name.
ARG PROFILE=release
WORKDIR /src
COPY --from=skeleton /src .
RUN cargo build --profile "$PROFILE" --locked $(printf -- '-p %s ' $PROGRAMS)
COPY . .
# Cargo goes by modification times, and the real sources may be older than the empty ones.
RUN find . -path ./target -prune -o -name '*.rs' -exec touch {} + \
 && cargo build --profile "$PROFILE" --locked $(printf -- '-p %s ' $PROGRAMS) \
 && mkdir /out && cd "target/$PROFILE" && cp $PROGRAMS /out

FROM ${DEBIAN_IMAGE} AS base
RUN apt-get update \
 && apt-get install -y --no-install-recommends ca-certificates tini \
 && rm -rf /var/lib/apt/lists/*
# A new volume takes the owner of the folder that it is mounted on.
RUN groupadd --gid 10001 devkit \
 && useradd --uid 10001 --gid 10001 --home-dir /tmp --no-create-home devkit \
 && install -d -o devkit -g devkit /run/tokens/gateway /run/tokens/markdown /run/tokens/files /run/tokens/web \
      /var/log/devkit

FROM base AS tokens
RUN apt-get update \
 && apt-get install -y --no-install-recommends curl openssl \
 && rm -rf /var/lib/apt/lists/*
COPY deploy/image/make-certificates deploy/image/make-tokens /usr/local/bin/
USER 10001:10001
ENTRYPOINT ["make-tokens"]

# Every program's image holds `devkit`, which is its health probe.
FROM base AS runtime
COPY --from=build /out/devkit /usr/local/bin/
USER 10001:10001

FROM runtime AS gateway
ENV DEVKIT_ADDRESS=:8080
EXPOSE 8080
HEALTHCHECK --interval=5s --timeout=5s --start-period=30s CMD ["devkit", "health", "http://localhost:8080"]
ENTRYPOINT ["devkit", "--http"]

FROM runtime AS web
COPY --from=build /out/devkit-web /usr/local/bin/
ENV DEVKIT_ADDRESS=:50053
EXPOSE 50053
HEALTHCHECK --interval=5s --timeout=5s --start-period=30s CMD ["devkit", "health", "http://localhost:50053"]
ENTRYPOINT ["devkit-web"]

FROM runtime AS markdown
COPY deploy/image/as-owner /usr/local/bin/
COPY --from=build /out/devkit-markdown /usr/local/bin/
ENV DEVKIT_ADDRESS=:50051
EXPOSE 50051
HEALTHCHECK --interval=5s --timeout=5s --start-period=30s \
  CMD ["as-owner", "/workspace", "devkit", "health", "http://localhost:50051"]
ENTRYPOINT ["as-owner", "/workspace", "devkit-markdown", "/workspace"]

FROM runtime AS files
# Debian packages that the workspace's commands need, separated by spaces.
ARG PACKAGES=""
USER root
RUN [ -z "$PACKAGES" ] || { apt-get update \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends $PACKAGES \
 && rm -rf /var/lib/apt/lists/*; }
# The service runs as whoever owns the workspace.
RUN mkdir --mode 1777 /cache
USER 10001:10001
COPY deploy/image/as-owner /usr/local/bin/
COPY --from=build /out/devkit-files /usr/local/bin/
ENV DEVKIT_ADDRESS=:50052 HOME=/tmp XDG_CACHE_HOME=/cache
EXPOSE 50052
HEALTHCHECK --interval=5s --timeout=5s --start-period=30s \
  CMD ["as-owner", "/workspace", "devkit", "health", "http://localhost:50052"]
# tini reaps what commands leave behind. It starts after the change of user, or it could not signal its child.
ENTRYPOINT ["as-owner", "/workspace", "tini", "--", "devkit-files", "/workspace"]
