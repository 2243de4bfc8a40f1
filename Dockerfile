FROM rust:1.95-bookworm AS build
RUN apt-get update && apt-get install -y --no-install-recommends cmake libclang-dev
WORKDIR /src
COPY . .
# SOURCE_DATE_EPOCH, which some builders set, would turn off llama.cpp's vector kernels.
RUN --mount=type=cache,target=/usr/local/cargo/registry \
    --mount=type=cache,target=/src/target \
    env -u SOURCE_DATE_EPOCH cargo build --release --locked && cp target/release/vigie /vigie

# Its pg_dump is as recent as the Postgres of compose.yaml, which `vigie backup` needs.
FROM debian:trixie-slim
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates curl libgomp1 postgresql-client \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --user-group --create-home vigie \
    && install -d -o vigie -g vigie -m 700 /data /models
COPY --from=build /vigie /usr/local/bin/vigie

USER 10001:10001
ENV VIGIE_DATA_DIR=/data VIGIE_MODELS_DIR=/models
VOLUME ["/data", "/models"]
EXPOSE 8080
HEALTHCHECK --interval=15s --timeout=5s --start-period=60s \
    CMD ["curl", "--fail", "--silent", "--noproxy", "*", "http://127.0.0.1:8080/readyz"]
ENTRYPOINT ["vigie"]
CMD ["serve", "--listen", "0.0.0.0:8080"]
