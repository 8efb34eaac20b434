import { AsyncResource } from "node:async_hooks";
import { execFileSync, spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Redis } from "ioredis";
import { onCleanup, tempDir } from "./cleanup.js";
import { freePort } from "./ports.js";
import { type Child, spawnProcess } from "./process.js";
import { until } from "./until.js";

const HOST = "127.0.0.1";
const SERVER = spawnSync("redis-server", ["--version"]).error ? "valkey-server" : "redis-server";

type RedisOptions = {
  /** Further server arguments. They override the defaults. */
  args?: string[];
  /** Syncs every write, so that `kill` and `start` lose nothing that was acknowledged. */
  persistent?: boolean;
  password?: string;
  tls?: boolean;
};
export type TestRedis = Awaited<ReturnType<typeof startRedis>>;

function makeCertificate(dir: string) {
  const request = `req -x509 -newkey rsa:2048 -nodes -days 2 -keyout key.pem -out cert.pem -subj /CN=localhost -addext subjectAltName=IP:${HOST},DNS:localhost`;
  execFileSync("openssl", request.split(" "), { cwd: dir, stdio: "pipe" });
  return join(dir, "cert.pem");
}

/** A server of the caller's own. It stops with the test that started it, or else with the file. */
export async function startRedis({ args = [], persistent, password, tls }: RedisOptions = {}) {
  const dir = tempDir();
  const port = await freePort();
  const caFile = tls ? makeCertificate(dir) : undefined;
  const config = [
    `bind ${HOST}`,
    `port ${tls ? 0 : port}`,
    'save ""',
    "repl-diskless-sync-delay 0",
    ...(persistent ? ["appendonly yes", "appendfsync always"] : []),
    ...(password ? [`requirepass ${JSON.stringify(password)}`] : []),
    ...(tls
      ? [`tls-port ${port}`, "tls-cert-file cert.pem", "tls-key-file key.pem", "tls-auth-clients no"]
      : []),
  ];
  writeFileSync(join(dir, "redis.conf"), `${config.join("\n")}\n`);

  // Bound to this scope: a server of the whole file must outlive a test that restarts it.
  const launch = AsyncResource.bind(() => spawnProcess(SERVER, ["redis.conf", ...args], {}, { cwd: dir }));
  let server: Child;
  async function start() {
    server = launch();
    await server.waitForOutput(/Ready to accept connections|\+monitor/);
  }
  async function kill() {
    server.kill("SIGKILL");
    await server.exited;
  }
  await start();

  const client = new Redis({
    host: HOST,
    port,
    password,
    tls: caFile ? { ca: readFileSync(caFile) } : undefined,
    maxRetriesPerRequest: null,
    retryStrategy: () => 50,
    lazyConnect: true,
  });
  // Tests kill the server on purpose.
  client.on("error", () => {});
  onCleanup(() => client.disconnect());

  return {
    url: `${tls ? "rediss" : "redis"}://${password ? `:${encodeURIComponent(password)}@` : ""}${HOST}:${port}`,
    port,
    dir,
    /** With `tls`: the self-signed certificate, for NODE_EXTRA_CA_CERTS. */
    caFile,
    client,
    get pid() {
      return server.pid;
    },
    kill,
    /** After `kill`: starts again on the same port and data. */
    start,
    async stop() {
      client.disconnect();
      await kill();
    },
  };
}

const stopAll = async (servers: TestRedis[]) => void (await Promise.all(servers.map(({ stop }) => stop())));

/** Three masters that share the slots. `url` is one seed node. */
export async function startCluster() {
  const startNode = () => startRedis({ args: ["--cluster-enabled", "yes"] });
  const nodes = await Promise.all([startNode(), startNode(), startNode()]);
  const slots = Array.from({ length: 16_384 }, (_, slot) => slot);
  const share = Math.ceil(slots.length / nodes.length);
  for (const [index, { client }] of nodes.entries()) {
    await client.call("cluster", "addslots", ...slots.slice(index * share, (index + 1) * share));
    await client.call("cluster", "set-config-epoch", index + 1);
    for (const earlier of nodes.slice(0, index)) await client.call("cluster", "meet", HOST, earlier.port);
  }
  for (const { client } of nodes) {
    await until(async () => (await client.cluster("INFO")).includes("cluster_state:ok"));
  }
  return { url: nodes[0].url, nodes, stop: () => stopAll(nodes) };
}

/** A master, its replica and one sentinel with a quorum of one. `url` is the sentinel's. */
export async function startSentinel({ name = "mymaster" } = {}) {
  const master = await startRedis();
  const replica = await startRedis({ args: ["--replicaof", HOST, String(master.port)] });
  // A replica can be linked and not yet be sent writes. An acknowledged write proves that it is.
  await until(async () => (await replica.client.info("replication")).includes("master_link_status:up"));
  await master.client.publish("replication-check", "");
  await until(() => master.client.wait(1, 100));

  const sentinel = await startRedis({
    args: [
      `--sentinel monitor ${name} ${HOST} ${master.port} 1`,
      `--sentinel down-after-milliseconds ${name} 2000`,
      `--sentinel failover-timeout ${name} 5000`,
      "--sentinel",
    ].flatMap((words) => words.split(" ")),
  });
  const ask = async (question: string) => String(await sentinel.client.call("sentinel", question, name));
  await until(async () => (await ask("replicas")).includes("master-link-status,ok"));

  return {
    url: sentinel.url,
    name,
    sentinels: [{ host: HOST, port: sentinel.port }],
    master,
    replica,
    /** Kills the master, and returns once the sentinel names the replica in its place. */
    async failover() {
      await master.kill();
      await until(async () => (await ask("get-master-addr-by-name")) === `${HOST},${replica.port}`, {
        timeoutMs: 45_000,
      });
    },
    stop: () => stopAll([sentinel, replica, master]),
  };
}
