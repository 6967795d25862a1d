FROM node:22-bookworm-slim AS build
WORKDIR /app
COPY package.json package-lock.json .npmrc ./
RUN npm ci --ignore-scripts
COPY . .
ENV DUCKDB_EXTENSION_DIR=/app/extensions
# Set-up never fails, so check that it found the extension.
RUN npm run build && npm run setup && ls extensions/*/*/spatial.duckdb_extension
RUN npm prune --omit=dev --ignore-scripts

FROM node:22-bookworm-slim
# Charts are drawn to PNG on the server, which needs a font.
RUN apt-get update && apt-get install -y --no-install-recommends fonts-dejavu-core \
    && rm -rf /var/lib/apt/lists/*
WORKDIR /app
COPY --from=build /app/package.json /app/LICENSE /app/NOTICE ./
COPY --from=build /app/node_modules node_modules
COPY --from=build /app/extensions extensions
COPY --from=build /app/prompts prompts
COPY --from=build /app/templates templates
COPY --from=build /app/dist dist
RUN mkdir /data && chown node:node /data
ENV NODE_ENV=production HOST=0.0.0.0 PORT=8765 DATA_DIR=/data DUCKDB_EXTENSION_DIR=/app/extensions
USER node
VOLUME /data
EXPOSE 8765
HEALTHCHECK --interval=10s --start-period=60s \
    CMD ["node", "-e", "fetch(`http://127.0.0.1:${process.env.PORT}/health`).then((r) => process.exit(r.ok ? 0 : 1))"]
ENTRYPOINT ["node", "dist/cli/main.js"]
CMD ["serve"]
