# From the top of the checkout: docker build --file packaging/Dockerfile --tag lazaret .
FROM rust:1.95-bookworm AS build
WORKDIR /source
COPY Cargo.toml Cargo.lock ./
COPY crates crates
RUN cargo build --release --locked --package lazaret

FROM debian:bookworm-slim
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates tesseract-ocr tesseract-ocr-eng \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --home-dir /var/lib/lazaret --create-home lazaret
COPY --from=build /source/target/release/lazaret /usr/local/bin/
USER 10001
ENV HOME=/var/lib/lazaret \
    LAZARET_HOME=/var/lib/lazaret \
    LAZARET_SERVER__LISTEN=0.0.0.0:8470 \
    LAZARET_SERVER__PUBLIC_URL=http://localhost:8470
VOLUME /var/lib/lazaret
EXPOSE 8470
ENTRYPOINT ["lazaret"]
CMD ["serve"]
