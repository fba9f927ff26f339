FROM python:3.13-slim-bookworm

RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates git make \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --no-create-home agent

COPY forgehand_worker/requirements.txt /opt/forgehand/requirements.txt
RUN pip install --no-cache-dir --target /opt/forgehand --requirement /opt/forgehand/requirements.txt

COPY forgehand /opt/forgehand/forgehand
COPY forgehand_worker /opt/forgehand/forgehand_worker

WORKDIR /opt/forgehand
# The supervisor starts as root, so that it can run the agent as another user.
CMD ["python", "-m", "forgehand_worker"]
