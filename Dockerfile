# Both images must be Debian's. The second needs Python 3.10 to 3.13 with its venv module.
ARG GO_IMAGE=golang:1.26-bookworm
ARG PYTHON_IMAGE=python:3.13-slim-bookworm

FROM ${GO_IMAGE} AS binary
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -ldflags="-s -w" -o /dbtship ./cmd/dbtship

# dbt lives outside HOME, which the Actions runner replaces.
FROM ${PYTHON_IMAGE} AS dbt
COPY internal/dbtenv/requirements.txt /tmp/requirements.txt
RUN python3 -m venv /opt/dbt \
    && /opt/dbt/bin/pip install --no-cache-dir --no-deps --compile --requirement /tmp/requirements.txt \
    && /opt/dbt/bin/pip check

FROM ${PYTHON_IMAGE}
# The workspace belongs to the runner's user, and an Action must run as root. Only dbt runs as the user dbt.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates git \
    && rm -rf /var/lib/apt/lists/* \
    && git config --system --add safe.directory '*' \
    && useradd --system --user-group --no-create-home --shell /usr/sbin/nologin dbt
COPY --from=dbt /opt/dbt /opt/dbt
COPY --from=binary /dbtship /usr/local/bin/dbtship
# Files that root left in the runner's HOME would trouble later jobs, so the cache stays in the container.
ENV DBTSHIP_DBT=/opt/dbt/bin/dbt \
    DBTSHIP_DBT_USER=dbt \
    DBTSHIP_CACHE_DIR=/tmp/dbtship-cache
# No shell in between: it would drop the inputs whose names hold a hyphen.
ENTRYPOINT ["/usr/local/bin/dbtship"]
CMD ["action"]
