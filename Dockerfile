# Any image with Python 3.11+ and its venv module will do.
ARG BASE=python:3.12-slim

FROM ${BASE} AS build
# For building offline from a folder of wheels: see scripts/check-image.sh.
ARG PIP_NO_INDEX=0
ARG PIP_FIND_LINKS
ENV PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1
WORKDIR /source
COPY requirements.txt .
RUN python3 -m venv /opt/eroc && /opt/eroc/bin/pip install --only-binary :all: --requirement requirements.txt
COPY . .
RUN /opt/eroc/bin/pip install --no-deps . && /opt/eroc/bin/pip uninstall --yes pip setuptools

FROM ${BASE}
COPY --from=build /opt/eroc /opt/eroc
# Without HOME, Streamlit stops under a user id that has no account.
ENV PATH=/opt/eroc/bin:$PATH HOME=/tmp NUMBA_CACHE_DIR=/var/cache/eroc PYTHONUNBUFFERED=1
# Group 0 may use the compiled kernels too, for platforms that choose the user id.
RUN python -c "import eroc; eroc.load().warm_up()" \
    && chown -R 10001:0 "$NUMBA_CACHE_DIR" && chmod -R g=u "$NUMBA_CACHE_DIR"
USER 10001:10001
EXPOSE 8501
# Unknown paths answer 200 with a web page, so the check reads the body.
HEALTHCHECK --start-period=60s --timeout=10s CMD ["python", "-c", \
    "import http.client, json; c = http.client.HTTPConnection('127.0.0.1', 8501); c.request('GET', '/api/v1/health'); json.load(c.getresponse())['model']"]
CMD ["eroc", "serve", "--host", "0.0.0.0"]
