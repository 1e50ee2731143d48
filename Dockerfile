# Never built: no Docker engine was at hand. See docs/operations.md.
FROM python:3.11-slim-bookworm AS build
RUN pip install --no-cache-dir uv
WORKDIR /source
ENV UV_PROJECT_ENVIRONMENT=/opt/disco UV_COMPILE_BYTECODE=1 UV_LINK_MODE=copy
COPY pyproject.toml uv.lock ./
RUN uv sync --locked --no-dev --no-install-project
COPY . .
RUN uv sync --locked --no-dev --no-editable

FROM python:3.11-slim-bookworm
# Pango and the fonts are for PDFs, and Chromium for the screenshots of a company study.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends \
        libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0 \
        fonts-dejavu-core fonts-noto-cjk fonts-noto-color-emoji chromium \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --create-home disco \
    && install --directory --owner disco --mode 700 /data /keys/signing \
    && install --directory --owner disco /keys/public
COPY --from=build /opt/disco /opt/disco
ENV PATH=/opt/disco/bin:$PATH \
    DISCO_PRODUCTION=1 \
    DISCO_HOME=/data \
    DISCO_SIGNING_KEY_FILE=/keys/signing/key.pem \
    DISCO_PUBLIC_KEYS_DIR=/keys/public
USER disco
WORKDIR /data
EXPOSE 8000
ENTRYPOINT ["disco"]
CMD ["web", "--host", "0.0.0.0"]
