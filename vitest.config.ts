import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";

const source = (path: string) => fileURLToPath(new URL(path, import.meta.url));

export default defineConfig({
  resolve: {
    alias: {
      "@runlease/core": source("./packages/core/src"),
      "@runlease/worker": source("./apps/worker/src"),
      "@runlease/producer": source("./apps/producer/src"),
    },
  },
  test: { testTimeout: 60_000, hookTimeout: 60_000 },
});
