// The direction of imports in core. The linter's rules are made from this: after a change, run
// npx vitest run scripts --update

/** A folder may import only those before it. Lua includes follow the same order. */
export const LAYERS = [
  ...["confidentiality", "schema", "request", "usage", "journal", "agent"],
  ...["checking", "logging", "outgoing", "redis"],
  ...["state", "dispatch", "waits", "budgets", "runs", "leases", "due"].map((name) => `engine/${name}`),
  ...["spaces", "keys", "agents", "gates", "archive", "callbacks", "fleet", "reading", "sessions"].map(
    (name) => `features/${name}`,
  ),
  ...["submissions", "approvals", "completions", "groups", "tasks", "batches", "chat", "forks", "users"].map(
    (name) => `features/${name}`,
  ),
  ...["client", "service", "entries"],
];

const LAST_PURE = LAYERS.indexOf("agent");
const NOT_TESTS = "!**/*.test.*";

const EVERYWHERE = [
  {
    group: ["**/src/**", "runlease", "runlease/**"],
    message: "Import another package by one of the entries in its package.json.",
  },
];
const NO_PROCESS = {
  group: ["process", "node:process"],
  message: "Only apps/library and apps/cli use the process. Take the value as an option.",
};
const NO_IO = {
  group: [
    "ioredis",
    "ioredis/**",
    "bullmq",
    "bullmq/**",
    "@anthropic-ai/**",
    "pg",
    "undici",
    "node:fs",
    "node:fs/**",
    "node:net",
    "node:http",
  ],
  message: "This folder does no I/O, and knows neither Redis nor the provider's SDK. Go through a port.",
};

const restrict = (includes, patterns, rules = {}) => ({
  includes: [...includes, NOT_TESTS],
  linter: {
    rules: {
      ...rules,
      style: {
        ...rules.style,
        noRestrictedImports: { level: "error", options: { patterns: [...EVERYWHERE, ...patterns] } },
      },
    },
  },
});

function layerRule(layer, index) {
  const later = LAYERS.slice(index + 1).map((each) => `**/${each.split("/").at(-1)}/**`);
  const direction = {
    group: later,
    message: `${layer} may import only the folders before it in scripts/layers.mjs.`,
  };
  return restrict(
    [`packages/core/src/${layer}/**`],
    [NO_PROCESS, direction, ...(index <= LAST_PURE ? [NO_IO] : [])],
  );
}

/** A later override replaces an earlier one's patterns, so each has them all. */
export const biomeOverrides = () => [
  restrict(["packages/**", "apps/**"], [], { correctness: { noUndeclaredDependencies: "error" } }),
  restrict(["packages/**", "apps/{worker,producer,inspector}/**"], [NO_PROCESS], {
    nursery: { noProcessExit: "error" },
    style: { noProcessEnv: "error" },
  }),
  restrict(["packages/{contract,client}/**"], [NO_PROCESS, NO_IO], {
    correctness: { noNodejsModules: "error" },
  }),
  ...LAYERS.slice(0, -1).map(layerRule),
];
