import { isIP } from "node:net";
import { invalid } from "@runlease/contract";
import type { ClusterNode, RedisOptions } from "ioredis";
import { Cluster, Redis } from "ioredis";
import { guardCluster, guardSockets } from "./socket-guard.js";
import { batchWrites } from "./write-batching.js";

const REDIS_MODES = ["single", "sentinel", "cluster"] as const;
export type RedisMode = (typeof REDIS_MODES)[number];
export type Connection = Redis | Cluster;

export interface ConnectionOptions {
  /** `redis://` or `rediss://`. For Sentinel and Cluster, several hosts separated by commas. */
  redis?: string;
  redisMode?: RedisMode;
  /** Further ioredis options, such as `tls`. */
  redisOptions?: RedisOptions;
}

const DEFAULT_REDIS_URL = "redis://127.0.0.1:6379";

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

const URL_HELP =
  "REDIS_URL must look like redis://[user:password@]host:port[/db], or rediss:// for TLS. In a password, percent-encode any of % / ? #.";
const SENTINEL_PARAMETERS = ["master", "sentinelUsername", "sentinelPassword"];

function decode(text: string) {
  try {
    return decodeURIComponent(text);
  } catch {
    throw invalid(URL_HELP);
  }
}

/** Reads `scheme://credentials@host:port,host:port/path?query`, whose hosts may also be whole URLs. */
function parseUrls(text: string, defaultPort: number) {
  const [, scheme, credentials = "", hosts = "", rest = ""] =
    /^(rediss?):\/\/([^/?]*@)?([^/?]+)(.*)$/.exec(
      text.trim().replace(/\/?,\s*rediss?:\/\/([^/?@,]*@)?/g, ","),
    ) ?? [];
  const urls = hosts.split(",").map((host) => `${scheme}://${credentials}${host.trim()}${rest}`);
  if (!scheme || text.includes("#") || !urls.every((url) => URL.canParse(url))) throw invalid(URL_HELP);
  const parsed = urls.map((url) => new URL(url));
  const [first = new URL(DEFAULT_REDIS_URL)] = parsed;
  return {
    nodes: parsed.map((url) => ({
      host: url.hostname.replace(/^\[|\]$/g, ""),
      port: Number(url.port || defaultPort),
    })),
    path: decode(first.pathname.slice(1)),
    query: first.searchParams,
    access: {
      username: decode(first.username) || undefined,
      password: decode(first.password) || undefined,
      tls: scheme === "rediss" ? {} : undefined,
    },
  };
}

/** Hosts with an IPv6-only private network tell their users to add `?family=0`. */
function takeFamily(query: URLSearchParams) {
  const family = query.get("family");
  if (family === null) return {};
  if (!["0", "4", "6"].includes(family)) throw invalid("REDIS_URL: family must be 4, 6, or 0 for either.");
  query.delete("family");
  return { family: Number(family) };
}

const prepared = (redis: Redis) => batchWrites(redis.options.tls ? guardSockets(redis) : redis);

function connectToCluster(nodes: ClusterNode[], redisOptions: RedisOptions): Cluster {
  const seeds = [...nodes];
  const cluster = new Cluster(seeds, {
    redisOptions,
    clusterRetryStrategy: retryDelayMs,
    // ioredis would resolve the name itself, and then check the certificate against the address.
    dnsLookup: (host, done) => done(null, host),
  });
  cluster.on("+node", batchWrites);
  if (redisOptions.tls) guardCluster(cluster);
  // Reconnections and BullMQ's copies start from the seeds alone, and the URL's nodes may be gone by then.
  cluster.on("refresh", () => {
    const known = cluster.nodes().map(({ options: { host, port } }) => ({ host, port }));
    seeds.splice(nodes.length, Infinity, ...known);
  });
  // ioredis says only that it got no slots. Why not, such as a wrong password, is in the node's error.
  cluster.on("error", (error: Error & { lastNodeError?: Error }) => {
    if (error.lastNodeError) error.message = `No Cluster node answers: ${error.lastNodeError.message}`;
  });
  return cluster;
}

/** Opens a connection that reconnects for ever, and resends what was in flight. */
export function connect({
  redis = DEFAULT_REDIS_URL,
  redisMode,
  redisOptions,
}: ConnectionOptions): Connection {
  const { nodes, path, query, access } = parseUrls(redis, redisMode === "sentinel" ? 26379 : 6379);
  const options = { ...BASE_OPTIONS, ...access, ...takeFamily(query), ...redisOptions };
  const db = /^\d+$/.test(path) ? Number(path) : undefined;
  // An ignored `?db=2` or `?ssl=true` would quietly connect in another way than was meant.
  if ([...query.keys()].some((name) => redisMode !== "sentinel" || !SENTINEL_PARAMETERS.includes(name))) {
    throw invalid(
      `${URL_HELP} Its parameters are family, and for Sentinel ${SENTINEL_PARAMETERS.join(", ")}.`,
    );
  }
  if (redisMode === "cluster") {
    if (path && db !== 0) throw invalid("Redis Cluster has only database 0. Remove the path from REDIS_URL.");
    return connectToCluster(nodes, options);
  }
  if (redisMode === "sentinel") {
    const master = new Redis({
      sentinels: nodes,
      name: query.get("master") ?? ((db === undefined && path) || "mymaster"),
      db,
      sentinelUsername: query.get("sentinelUsername") ?? undefined,
      sentinelPassword: query.get("sentinelPassword") ?? undefined,
      sentinelRetryStrategy: retryDelayMs,
      sentinelReconnectStrategy: retryDelayMs,
      // Or a sentinel that has frozen would keep us from ever asking the next.
      sentinelCommandTimeout: 2000,
      enableTLSForSentinelMode: !!options.tls,
      sentinelTLS: options.tls,
      failoverDetector: true,
      ...options,
    });
    return prepared(master);
  }
  if (nodes.length > 1)
    throw invalid("REDIS_URL has several hosts. Set RUNLEASE_REDIS_MODE to sentinel or cluster.");
  if (path && db === undefined) throw invalid(URL_HELP);
  const [node] = nodes;
  // ioredis sends no server name by itself, and hosted services route by it.
  const tls =
    options.tls && node && !isIP(node.host) ? { servername: node.host, ...options.tls } : options.tls;
  return prepared(new Redis({ ...node, db, ...options, tls }));
}

/** The address without its credentials, for messages. */
export const describeAddress = ({ redis = DEFAULT_REDIS_URL }: ConnectionOptions) =>
  redis.replace(/\/\/[^/]*@/g, "//").replace(/\?.*$/, "");

const FIXES: [RegExp, string][] = [
  [
    /^(MOVED|CLUSTERDOWN Hash slot not served)/,
    "If this is a Cluster node, set RUNLEASE_REDIS_MODE to cluster",
  ],
  [/^ERR unknown command .eval/, "If this is a sentinel, set RUNLEASE_REDIS_MODE to sentinel"],
  [
    /cluster support disabled|unknown command .sentinel/,
    "If this is a plain server, set RUNLEASE_REDIS_MODE to single",
  ],
  [
    /^All sentinels are unreachable/,
    "Check their addresses, password and certificate, and the master's name",
  ],
  [/^No Cluster node answers/, "Check their addresses, password and certificate"],
];

/** What to do about an error that shows the connection's settings to be wrong. */
export const fixFor = (message: string) => FIXES.find(([pattern]) => pattern.test(message))?.[1];
