ARG NODE_IMAGE=node:24-bookworm-slim

FROM ${NODE_IMAGE} AS build
RUN apt-get update && apt-get install -y --no-install-recommends g++ make python3
# The image has Node's own headers, so node-gyp need not fetch them.
ENV npm_config_nodedir=/usr/local JOBS=max
WORKDIR /opt/tidings
COPY package.json package-lock.json ./
RUN npm run build:packages
COPY . .
RUN npm run build:native && npm run build:code && npm prune --omit=dev --ignore-scripts
RUN sqlite=node_modules/better-sqlite3 && mkdir /out \
 && built="native/build/Release/tidings.node native/build/Release/tidings-rnews $sqlite/build/Release/better_sqlite3.node" \
 && strip $built && cp --parents $built /out \
 && rm -r $sqlite/build $sqlite/deps $sqlite/src \
 && find node_modules \( -name '*.d.ts' -o -name '*.d.mts' -o -name '*.map' \) -delete \
 && cp -r --parents package.json LICENSE node_modules dist/server dist/web /out

FROM ${NODE_IMAGE}
# Only GnuPG 1 still verifies the old keys that most hierarchies sign with. The libraries are loaded when they
# are first needed, to read zip, bzip2, xz and zstd.
RUN apt-get update && apt-get install -y --no-install-recommends gnupg1 libarchive13 libbz2-1.0 liblzma5 libzstd1 \
 && rm -r /var/lib/apt/lists/*
COPY --from=build /out /opt/tidings
# A new volume takes the mode and owner of the folder that it covers. So any uid can use it, and the default one can close it.
RUN ln -s /opt/tidings/dist/server/cli/main.js /usr/local/bin/tidings \
 && ln -s /opt/tidings/native/build/Release/tidings-rnews /usr/local/bin/tidings-rnews \
 && ln -s tidings-rnews /usr/local/bin/rnews \
 && install -d -m 777 -o 1000 -g 1000 /data /backup
ENV NODE_ENV=production TIDINGS_DATA=/data TIDINGS_HOST=0.0.0.0
USER 1000:1000
VOLUME /data
EXPOSE 8119 1119
HEALTHCHECK --interval=30s --timeout=10s --start-period=60s CMD ["tidings", "health"]
ENTRYPOINT ["tidings"]
CMD ["serve"]
