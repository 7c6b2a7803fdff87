# The last stage is the default image. `--target headless` adds a browser.
FROM python:3.11-slim-bookworm AS base
ENV PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1 PIP_ROOT_USER_ACTION=ignore
# wget is for health checks, and the fonts are for text in SVG images.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends fonts-dejavu-core wget \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --user-group --no-create-home --home-dir /tmp linkcard \
    && install --directory --owner linkcard --group linkcard /data
COPY requirements.txt /source/
RUN pip install --requirement /source/requirements.txt
ENV PYTHONUNBUFFERED=1 LINKCARD_DATA_DIR=/data
EXPOSE 8000
ENTRYPOINT ["linkcard"]
CMD ["serve", "--host", "0.0.0.0"]

FROM base AS headless
COPY requirements-dev.txt /source/
# Playwright brings a Node.js that needs libatomic1.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends chromium libatomic1 \
    && rm -rf /var/lib/apt/lists/* \
    && pip install --constraint /source/requirements-dev.txt playwright
COPY . /source
RUN pip install --no-deps /source
USER 10001:10001

FROM base AS service
COPY . /source
RUN pip install --no-deps /source
USER 10001:10001
