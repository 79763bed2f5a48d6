# From the root of the checkout: docker build -f ops/container/Dockerfile -t nivaradi .

FROM python:3.13-slim-bookworm AS build
RUN python -m venv /opt/nivaradi
WORKDIR /source
COPY . .
RUN /opt/nivaradi/bin/pip install --no-cache-dir --constraint constraints.txt .

FROM python:3.13-slim-bookworm
RUN useradd --uid 10001 --user-group --create-home --home-dir /data nivaradi
COPY --from=build /opt/nivaradi /opt/nivaradi
# On this address the API stays closed until NIVARADI_WEB__TOKEN is set.
ENV PATH=/opt/nivaradi/bin:$PATH NIVARADI_WEB__HOST=0.0.0.0
# A number, since Kubernetes cannot tell from a name that the user is not root.
USER 10001:10001
# nivaradi.toml is read from here, and the chat database is kept here.
WORKDIR /data
EXPOSE 8000
HEALTHCHECK --interval=15s --start-period=60s CMD ["python", "-c", "import os, http.client as h; c = h.HTTPConnection('127.0.0.1', int(os.getenv('NIVARADI_WEB__PORT') or 8000)); c.request('GET', '/readyz'); exit(c.getresponse().status != 200)"]
ENTRYPOINT ["nivaradi"]
CMD ["serve"]
