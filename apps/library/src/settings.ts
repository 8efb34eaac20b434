import { invalid, messageOf } from "@runlease/contract";
import type { StoreOptions } from "@runlease/core/features";
import type { ProxySettings } from "@runlease/core/outgoing";
import type { WorkerOptions } from "@runlease/worker";
import { checkAddressOption } from "./misplaced-options.js";
import type { Parser } from "./parsers.js";
import { nonBlank, oneOf, wholeNumber } from "./parsers.js";

const port = wholeNumber(0, 65_535);
/** A day, which is well within what a timer can wait. */
const MAX_DURATION_MS = 86_400_000;

const httpUrl: Parser<string> = (text) => {
  if (URL.canParse(text) && /^https?:\/\//i.test(text)) return text;
  throw invalid("It must be a whole URL, starting with http:// or https://.");
};

const headerValue: Parser<string> = (text) => {
  if (/^[ -~]+$/.test(text.trim())) return text.trim();
  throw invalid("It must be one line of ASCII.");
};

/** Each setting's variable, and how its text is read. A flag of the same name is read in the same way. */
export const SETTINGS = {
  redis: ["REDIS_URL", nonBlank],
  redisMode: ["RUNLEASE_REDIS_MODE", oneOf("single", "sentinel", "cluster")],
  prefix: ["RUNLEASE_PREFIX", nonBlank],
  shards: ["RUNLEASE_SHARDS", wholeNumber(1)],
  encryptionKeys: ["RUNLEASE_ENCRYPTION_KEYS", nonBlank],
  requireEncryption: [
    "RUNLEASE_REQUIRE_ENCRYPTION",
    (text: string) => oneOf("true", "false")(text) === "true",
  ],
  archiveUrl: ["RUNLEASE_ARCHIVE_URL", nonBlank],
  callbackHosts: ["RUNLEASE_CALLBACK_HOSTS", nonBlank],
  webhookSecret: ["RUNLEASE_WEBHOOK_SECRET", nonBlank],
  logLevel: ["LOG_LEVEL", oneOf("trace", "debug", "info", "warn", "error", "fatal", "silent")],

  host: ["RUNLEASE_HOST", nonBlank],
  port: ["RUNLEASE_PORT", port],
  adminKey: ["RUNLEASE_ADMIN_KEY", headerValue],
  corsOrigins: ["RUNLEASE_CORS_ORIGINS", nonBlank],

  config: ["RUNLEASE_CONFIG", nonBlank],
  concurrency: ["RUNLEASE_CONCURRENCY", wholeNumber(1, 100_000)],
  pool: ["RUNLEASE_POOL", nonBlank],
  metricsPort: ["RUNLEASE_METRICS_PORT", port],
  leaseMs: ["RUNLEASE_LEASE_MS", wholeNumber(1, MAX_DURATION_MS)],
  drainMs: ["RUNLEASE_DRAIN_MS", wholeNumber(0, MAX_DURATION_MS)],
  envFile: ["RUNLEASE_ENV_FILE", nonBlank],
  dataDir: ["RUNLEASE_DATA_DIR", nonBlank],

  apiKey: ["ANTHROPIC_API_KEY", headerValue],
  authToken: ["ANTHROPIC_AUTH_TOKEN", headerValue],
  baseUrl: ["ANTHROPIC_BASE_URL", httpUrl],
  workspaceId: ["ANTHROPIC_WORKSPACE_ID", headerValue],

  producerUrl: ["RUNLEASE_URL", httpUrl],
  producerKey: ["RUNLEASE_API_KEY", headerValue],
} as const;

export type SettingName = keyof typeof SETTINGS;
export type Settings = { [Name in SettingName]?: ReturnType<(typeof SETTINGS)[Name][1]> };

/** An empty variable is unset. An error never quotes the value, which may be a secret. */
export function setting<Name extends SettingName>(name: Name): Settings[Name] {
  const [variable, parse] = SETTINGS[name];
  const text = process.env[variable];
  try {
    return (text ? parse(text) : undefined) as Settings[Name];
  } catch (error) {
    throw invalid(`${variable} is not valid. ${messageOf(error)}`);
  }
}

/** Fills in the named options that were left out. A variable that is not needed is not read. */
export function withSettings<Options extends Partial<Record<Name, unknown>>, Name extends SettingName>(
  options: Options,
  ...names: Name[]
): Options {
  const found = names.map((name) => [name, options[name] ?? setting(name)]);
  return { ...options, ...Object.fromEntries(found.filter(([, value]) => value !== undefined)) };
}

export function withStoreSettings<Options extends StoreOptions>(options: Options) {
  checkAddressOption(options);
  return withSettings(
    options,
    "redis",
    "redisMode",
    "prefix",
    "shards",
    "encryptionKeys",
    "requireEncryption",
    "archiveUrl",
    "callbackHosts",
    "webhookSecret",
  );
}

const proxyVariable = (name: string) => process.env[name.toLowerCase()] || process.env[name] || undefined;

export const proxySettings = (): ProxySettings => ({
  httpProxy: proxyVariable("HTTP_PROXY") ?? proxyVariable("ALL_PROXY"),
  httpsProxy: proxyVariable("HTTPS_PROXY") ?? proxyVariable("ALL_PROXY"),
  noProxy: proxyVariable("NO_PROXY"),
});

type ProviderOptions = NonNullable<WorkerOptions["provider"]>;

export function withProviderSettings(given: ProviderOptions = {}): ProviderOptions {
  const hasCredentials = given.apiKey !== undefined || given.authToken !== undefined;
  return withSettings(
    hasCredentials ? given : withSettings(given, "apiKey", "authToken"),
    "baseUrl",
    "workspaceId",
  );
}
