FROM python:3.11-slim AS build
WORKDIR /src
COPY . .
RUN python -m venv /opt/ptosim \
 && /opt/ptosim/bin/pip install --no-cache-dir -c constraints.txt . \
 && PTOSIM_CACHE=/opt/ptosim/compiled /opt/ptosim/bin/ptosim compile

FROM python:3.11-slim
RUN groupadd --gid 10001 ptosim \
 && useradd --uid 10001 --gid 10001 --home-dir /var/lib/ptosim --no-create-home ptosim \
 && install -d -o 10001 -g 10001 /var/lib/ptosim
COPY --from=build /opt/ptosim /opt/ptosim
# The default store is $XDG_STATE_HOME/ptosim/store.db, so one volume holds all that is written.
# Machine code is written to the first folder of PTOSIM_CACHE, and read from both.
ENV PATH=/opt/ptosim/bin:$PATH \
    XDG_STATE_HOME=/var/lib \
    PTOSIM_CACHE=/var/lib/ptosim/compiled:/opt/ptosim/compiled \
    PTOSIM_HTTP=0.0.0.0:8080 \
    PTOSIM_GRPC=0.0.0.0:50051
# A number, so that Kubernetes can tell that it is not root.
USER 10001:10001
WORKDIR /var/lib/ptosim
VOLUME /var/lib/ptosim
EXPOSE 8080 50051
HEALTHCHECK --interval=5s --timeout=5s --start-period=60s CMD ["python", "-Sc", \
    "from http.client import HTTPConnection; c = HTTPConnection('127.0.0.1', 8080); c.request('GET', '/readyz'); assert c.getresponse().status == 200"]
ENTRYPOINT ["ptosim"]
CMD ["serve", "--require-tokens"]
