FROM python:3.13-slim AS build
# Add `local` for the embedded model.
ARG EXTRAS="postgres charts mcp anthropic"
ENV UV_PROJECT_ENVIRONMENT=/opt/nodbot UV_NO_CACHE=1
RUN pip install --no-cache-dir uv
WORKDIR /src
COPY . .
RUN uv sync --locked --no-dev --no-editable $(for each in $EXTRAS; do echo --extra $each; done)

FROM python:3.13-slim
# The embedded model's engine needs OpenMP.
RUN apt-get update -q \
    && apt-get install -qy --no-install-recommends libgomp1 \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --home-dir /data --create-home nodbot
COPY --from=build /opt/nodbot /opt/nodbot
# NODBOT_HOME is left to its default, /data/nodbot, which an empty line in .env can't undo.
# Mount a volume on /data. VOLUME would make a nameless one, and hide the warning that none is there.
ENV PATH=/opt/nodbot/bin:$PATH \
    XDG_DATA_HOME=/data \
    NODBOT_IN_CONTAINER=1 \
    PORT=3000
USER 10001
WORKDIR /data
EXPOSE 3000
ENTRYPOINT ["nodbot"]
CMD ["run"]
