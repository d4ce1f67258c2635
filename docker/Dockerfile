FROM python:3.11-slim AS build
WORKDIR /source
COPY . .
RUN python -m venv /opt/posiboard \
    && /opt/posiboard/bin/pip install --no-cache-dir --constraint requirements.txt .

FROM python:3.11-slim
RUN useradd --uid 10001 --user-group --create-home posiboard \
    && install --directory --owner posiboard --group posiboard --mode 700 /data
COPY --from=build /opt/posiboard /opt/posiboard
ENV PATH=/opt/posiboard/bin:$PATH POSIBOARD_DATA_DIR=/data PYTHONUNBUFFERED=1
USER 10001:10001
WORKDIR /home/posiboard
VOLUME /data
EXPOSE 8000
CMD ["posiboard", "serve", "--host", "0.0.0.0"]
