# From the project's root: docker build -f deploy/Dockerfile -t ripplerank .

FROM python:3.14-slim AS build
COPY . /source
RUN python -m venv /opt/ripplerank && /opt/ripplerank/bin/pip install --no-cache-dir /source

FROM python:3.14-slim
RUN useradd --uid 10001 --user-group --create-home --home-dir /var/lib/ripplerank ripplerank
COPY --from=build /opt/ripplerank /opt/ripplerank

# The scorer is compiled for the processor that it runs on, so its cache is in the volume and not in the image.
ENV PATH=/opt/ripplerank/bin:$PATH \
    NUMBA_CACHE_DIR=/var/lib/ripplerank/cache \
    RIPPLERANK_DATA=/var/lib/ripplerank/data \
    RIPPLERANK_HOST=0.0.0.0 \
    RIPPLERANK_LOG_JSON=true

USER 10001:10001
WORKDIR /var/lib/ripplerank
VOLUME /var/lib/ripplerank
EXPOSE 8714
HEALTHCHECK --interval=15s --start-period=10m \
    CMD ["python", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8714); c.request('GET', '/readyz'); exit(c.getresponse().status != 200)"]
ENTRYPOINT ["ripplerank"]
CMD ["serve"]
