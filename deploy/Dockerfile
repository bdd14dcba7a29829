# From the repository's root: docker build -f deploy/Dockerfile -t plumbline .
FROM node:24-slim AS build
WORKDIR /source
COPY . .
RUN npm run build && npm pack --ignore-scripts --pack-destination /tmp

FROM node:24-slim
RUN --mount=from=build,source=/tmp,target=/build \
    npm install --global --ignore-scripts /build/kube-plumbline-*.tgz \
    && npm cache clean --force \
    && install -d -o 1000 -g 1000 /data
USER 1000:1000
VOLUME /data
EXPOSE 7586
ENTRYPOINT ["plumbline"]
CMD ["serve", "--host", "0.0.0.0", "--data-dir", "/data"]
