FROM --platform=$BUILDPLATFORM node:24-slim AS build
WORKDIR /src
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts
COPY scripts/build.js scripts/
COPY src src
RUN npm run build

# Node and the bundle, with no shell and no package manager.
FROM gcr.io/distroless/nodejs24-debian12:nonroot
COPY LICENSE /app/
COPY --from=build /src/package.json /app/
COPY --from=build /src/dist /app/dist
USER 65532:65532
ENTRYPOINT ["/nodejs/bin/node", "/app/dist/moorage.js"]
CMD ["run"]
