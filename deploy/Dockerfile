# From the repository's root: docker build -f deploy/Dockerfile -t runlease .
ARG NODE_IMAGE=node:22-slim

FROM ${NODE_IMAGE} AS build
WORKDIR /src
COPY . .
RUN npm install --global "$(node -p 'require("./package.json").packageManager')"
RUN pnpm install --frozen-lockfile --ignore-scripts
RUN node scripts/build.mjs
RUN rm -rf node_modules && pnpm install --frozen-lockfile --ignore-scripts --prod

FROM ${NODE_IMAGE}
# As PID 1, Node would leave as zombies the processes that tools put in the background.
RUN apt-get update && apt-get install --yes --no-install-recommends tini && rm -rf /var/lib/apt/lists/*
COPY --from=build /src/package.json /src/LICENSE /opt/runlease/
COPY --from=build /src/node_modules /opt/runlease/node_modules
COPY --from=build /src/dist /opt/runlease/dist
RUN ln -s /opt/runlease/dist/cli.js /usr/local/bin/runlease && install -d -o 1000 -g 1000 /app
ENV NODE_ENV=production RUNLEASE_HOST=0.0.0.0
# A worker looks here for runlease.config.ts.
WORKDIR /app
# The image's "node" user, by number so that Kubernetes can tell that it is not root.
USER 1000:1000
EXPOSE 7420 7421
ENTRYPOINT ["tini", "--", "runlease"]
CMD ["--help"]
