import { isIP } from "node:net";
import { Cluster, Redis, type RedisOptions } from "ioredis";
import { invalid } from "../run/errors.js";

export const REDIS_MODES = ["single", "sentinel", "cluster"] as const;
export type RedisMode = (typeof REDIS_MODES)[number];
export type Connection = Redis | Cluster;

export interface ConnectionOptions {
  /** `redis://` or `rediss://`. For Sentinel and Cluster, several hosts separated by commas. */
  redis?: string;
  redisMode?: RedisMode;
  /** Further ioredis options, such as `tls`. */
  redisOptions?: RedisOptions;
}

export const DEFAULT_REDIS_URL = "redis://127.0.0.1:6379";

const retryDelayMs = (attempt: number) => Math.min(attempt * 50, 500);

const BASE_OPTIONS: RedisOptions = {
  maxRetriesPerRequest: null,
  retryStrategy: retryDelayMs,
  connectTimeout: 5000,
  // A half-open connection looks like silence. It is dropped well within a lease.
  socketTimeout: 5000,
  // After a failover the old master answers READONLY.
  reconnectOnError: (error) => (error.message.includes("READONLY") ? 2 : false),
};

const URL_HELP = "REDIS_URL must look like redis://[user:password@]host:port[/db], or rediss:// for TLS.";

/** Reads `scheme://credentials@host:port,host:port/path?query`, whose hosts may also be whole URLs. */
function parseUrls(text: string, defaultPort: number) {
  const [, scheme, credentials = "", hosts = "", rest = ""] =
    /^(rediss?):\/\/([^/?]*@)?([^/?]+)(.*)$/.exec(
      text.trim().replace(/\/?,\s*rediss?:\/\/([^/?@,]*@)?/g, ","),
    ) ?? [];
  const urls = hosts.split(",").map((host) => `${scheme}://${credentials}${host.trim()}${rest}`);
  if (!scheme || !urls.every((url) => URL.canParse(url))) throw invalid(URL_HELP);
  const parsed = urls.map((url) => new URL(url));
  const [first = new URL(DEFAULT_REDIS_URL)] = parsed;
  return {
    nodes: parsed.map((url) => ({
      host: url.hostname.replace(/^\[|\]$/g, ""),
      port: Number(url.port || defaultPort),
    })),
    path: decodeURIComponent(first.pathname.slice(1)),
    query: first.searchParams,
    access: {
      username: decodeURIComponent(first.username) || undefined,
      password: decodeURIComponent(first.password) || undefined,
      tls: scheme === "rediss" ? {} : undefined,
    },
  };
}

/** Opens a connection that reconnects for ever, and resends what was in flight. */
export function connect({
  redis = DEFAULT_REDIS_URL,
  redisMode,
  redisOptions,
}: ConnectionOptions): Connection {
  const { nodes, path, query, access } = parseUrls(redis, redisMode === "sentinel" ? 26379 : 6379);
  const options = { ...BASE_OPTIONS, ...access, ...redisOptions };
  const db = /^\d+$/.test(path) ? Number(path) : undefined;
  if (redisMode === "cluster") {
    return new Cluster(nodes, { redisOptions: options, clusterRetryStrategy: retryDelayMs });
  }
  if (redisMode === "sentinel") {
    return new Redis({
      sentinels: nodes,
      name: query.get("master") ?? ((db === undefined && path) || "mymaster"),
      db,
      sentinelPassword: query.get("sentinelPassword") ?? undefined,
      sentinelRetryStrategy: retryDelayMs,
      enableTLSForSentinelMode: !!options.tls,
      sentinelTLS: options.tls,
      failoverDetector: true,
      ...options,
    });
  }
  if (nodes.length > 1)
    throw invalid("REDIS_URL has several hosts. Set RUNLEASE_REDIS_MODE to sentinel or cluster.");
  if (path && db === undefined) throw invalid(URL_HELP);
  const [node] = nodes;
  // ioredis sends no server name by itself, and hosted services route by it.
  const tls =
    options.tls && node && !isIP(node.host) ? { servername: node.host, ...options.tls } : options.tls;
  return new Redis({ ...node, db, ...options, tls });
}

/** The address without its credentials, for messages. */
export const describeAddress = ({ redis = DEFAULT_REDIS_URL }: ConnectionOptions) =>
  redis.replace(/\/\/[^/]*@/g, "//").replace(/\?.*$/, "");
