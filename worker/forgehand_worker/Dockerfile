FROM python:3.13.15-slim-bookworm

RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates git make \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --user-group --home-dir /forgehand/agent/home --no-create-home agent

COPY forgehand_worker/requirements.txt /opt/forgehand/requirements.txt
RUN pip install --no-cache-dir --no-compile --no-deps --only-binary :all: \
    --target /opt/forgehand --requirement /opt/forgehand/requirements.txt

COPY forgehand /opt/forgehand/forgehand
COPY forgehand_worker /opt/forgehand/forgehand_worker

WORKDIR /opt/forgehand
# Leaves bytecode for just what a worker imports, which every task would otherwise compile anew.
RUN python -c "import forgehand_worker.starting, forgehand_worker.model.anthropic, forgehand_worker.model.bedrock"

# The supervisor starts as root, so that it can run the agent as another user.
CMD ["/usr/local/bin/python", "-m", "forgehand_worker"]
