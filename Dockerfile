# docs/serving.md says how to build and run this.
FROM python:3.12-slim

COPY pyproject.toml README.md LICENSE /tmp/mathglot/
COPY src /tmp/mathglot/src
RUN pip install --no-cache-dir --disable-pip-version-check "/tmp/mathglot[redis]" \
    && useradd --create-home --uid 10001 mathglot

USER 10001
ENV MATHGLOT_DATA=/data HF_HUB_DISABLE_TELEMETRY=1
EXPOSE 8080
HEALTHCHECK CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8080/health')"]
ENTRYPOINT ["mathglot", "serve", "--host", "0.0.0.0", "--port", "8080"]
