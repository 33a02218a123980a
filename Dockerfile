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
# numba ties a kernel to its source's time stamp, of which an image keeps only whole seconds.
RUN package=$(echo /opt/eroc/lib/python3*/site-packages/eroc) \
    && find "$package" -name '*.py' -exec touch -d @1700000000 {} + && /opt/eroc/bin/python -m compileall -q "$package"
RUN cp deploy/start.sh deploy/warm_up.py /opt/eroc && cp -R tests/frozen/format-1-curve /opt/eroc/with-curves \
    && NUMBA_CACHE_DIR=/opt/eroc/kernels /opt/eroc/bin/python /opt/eroc/warm_up.py /opt/eroc/with-curves \
    && chmod -R a+rX /opt/eroc

FROM ${BASE}
COPY --from=build /opt/eroc /opt/eroc
# Without HOME, Streamlit stops under a user id that has no account.
ENV PATH=/opt/eroc/bin:$PATH HOME=/tmp NUMBA_CACHE_DIR=/dev/shm/eroc-kernels PYTHONUNBUFFERED=1
USER 10001:10001
EXPOSE 8501
# Unknown paths answer 200 with a web page, so the check reads the body.
HEALTHCHECK --start-period=180s --timeout=10s CMD ["python", "-c", \
    "import http.client, json; c = http.client.HTTPConnection('127.0.0.1', 8501); c.request('GET', '/api/v1/health'); json.load(c.getresponse())['model']"]
ENTRYPOINT ["sh", "/opt/eroc/start.sh"]
CMD ["eroc", "serve", "--host", "0.0.0.0"]
