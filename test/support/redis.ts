import { AsyncResource } from "node:async_hooks";
import { execFileSync, spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Redis } from "ioredis";
import { onCleanup, tempDir } from "./cleanup.js";
import { freePort } from "./ports.js";
import type { Child } from "./process.js";
import { spawnProcess } from "./process.js";
import { until } from "./until.js";

const HOST = "127.0.0.1";
const SERVER = spawnSync("redis-server", ["--version"]).error ? "valkey-server" : "redis-server";

type RedisOptions = {
  /** Further server arguments. They override the defaults. */
  args?: string[];
  /** Syncs every write, so that `kill` and `start` lose nothing that was acknowledged. */
  persistent?: boolean;
  password?: string;
  /** With a string, the folder of a certificate that several servers share. */
  tls?: boolean | string;
};
export type TestRedis = Awaited<ReturnType<typeof startRedis>>;

function makeCertificate(dir: string) {
  const request = `req -x509 -newkey rsa:2048 -nodes -days 2 -keyout key.pem -out cert.pem -subj /CN=localhost -addext subjectAltName=IP:${HOST},DNS:localhost`;
  execFileSync("openssl", request.split(" "), { cwd: dir, stdio: "pipe" });
  return dir;
}

/** A server of the caller's own. It stops with the test that started it, or else with the file. */
export async function startRedis({ args = [], persistent, password, tls }: RedisOptions = {}) {
  const dir = tempDir();
  const port = await freePort();
  const certificateDir = tls === true ? makeCertificate(dir) : tls;
  const caFile = certificateDir ? join(certificateDir, "cert.pem") : undefined;
  const config = [
    `bind ${HOST}`,
    `port ${tls ? 0 : port}`,
    'save ""',
    "repl-diskless-sync-delay 0",
    ...(persistent ? ["appendonly yes", "appendfsync always"] : []),
    ...(password
      ? [`requirepass ${JSON.stringify(password)}`, `masterauth ${JSON.stringify(password)}`]
      : []),
    ...(tls
      ? [
          `tls-port ${port}`,
          `tls-cert-file ${caFile}`,
          `tls-ca-cert-file ${caFile}`,
          `tls-key-file ${certificateDir}/key.pem`,
          "tls-auth-clients no",
          "tls-cluster yes",
          "tls-replication yes",
        ]
      : []),
  ];
  writeFileSync(join(dir, "redis.conf"), `${config.join("\n")}\n`);

  // Bound to this scope: a server of the whole file must outlive a test that restarts it.
  const launch = AsyncResource.bind(() => spawnProcess(SERVER, ["redis.conf", ...args], {}, { cwd: dir }));
  let server: Child;
  async function start() {
    server = launch();
    await server.waitForOutput(/Ready to accept connections|Sentinel ID is/);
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

/** Returns once the replica has everything that was written to the master before this call. */
export async function untilReplicated(master: TestRedis, replica: TestRedis) {
  const offsetOf = async ({ client }: TestRedis) =>
    Number((await client.info("replication")).match(/master_repl_offset:(\d+)/)?.[1]);
  await until(async () => (await replica.client.info("replication")).includes("master_link_status:up"));
  // A replica can be linked and not yet be sent writes, so there must be one for it to catch up with.
  await master.client.eval('redis.call("PUBLISH", "replication-check", "")', 0);
  const offset = await offsetOf(master);
  await until(async () => (await offsetOf(replica)) >= offset);
}

type GroupOptions = Pick<RedisOptions, "password" | "persistent"> & { tls?: boolean };

const withOneCertificate = (options: GroupOptions) => ({
  ...options,
  tls: options.tls && makeCertificate(tempDir()),
});

/** Three masters that share the slots. `url` is one seed node. */
export async function startCluster(options: GroupOptions = {}) {
  const common = withOneCertificate(options);
  const startNode = () => startRedis({ ...common, args: ["--cluster-enabled", "yes"] });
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

  /** A fourth server, which follows `master`. Returns once it is being sent writes. */
  async function addReplica(master: TestRedis) {
    const replica = await startNode();
    const masterId = await master.client.cluster("MYID");
    for (const { port } of nodes) await replica.client.call("cluster", "meet", HOST, port);
    await until(() => replica.client.call("cluster", "replicate", masterId));
    // Until every node has heard of it, and it of every slot, it could not take over.
    for (const { client } of [...nodes, replica]) {
      await until(async () => String(await client.cluster("NODES")).includes(`slave ${masterId}`));
      await until(async () => (await client.cluster("INFO")).includes("cluster_state:ok"));
    }
    await untilReplicated(master, replica);
    return replica;
  }
  return { url: nodes[0].url, nodes, addReplica, stop: () => stopAll(nodes) };
}

/** A master, its replica and one sentinel with a quorum of one. `url` is the sentinel's. */
export async function startSentinel({
  name = "mymaster",
  sentinelPassword,
  ...options
}: GroupOptions & { name?: string; sentinelPassword?: string } = {}) {
  const common = withOneCertificate(options);
  const master = await startRedis(common);
  const replica = await startRedis({ ...common, args: ["--replicaof", HOST, String(master.port)] });
  await untilReplicated(master, replica);

  const sentinel = await startRedis({
    tls: common.tls,
    password: sentinelPassword,
    args: [
      `--sentinel monitor ${name} ${HOST} ${master.port} 1`,
      `--sentinel down-after-milliseconds ${name} 2000`,
      `--sentinel failover-timeout ${name} 5000`,
      ...(options.password ? [`--sentinel auth-pass ${name} ${options.password}`] : []),
      "--sentinel",
    ].flatMap((words) => words.split(" ")),
  });
  const ask = async (question: string) => String(await sentinel.client.call("sentinel", question, name));
  await until(async () => (await ask("replicas")).includes("master-link-status,ok"));
  const promoted = () =>
    until(async () => (await ask("get-master-addr-by-name")) === `${HOST},${replica.port}`, {
      timeoutMs: 45_000,
    });

  return {
    url: sentinel.url,
    name,
    sentinels: [{ host: HOST, port: sentinel.port }],
    master,
    replica,
    /** Kills the master, and returns once the sentinel names the replica in its place. */
    failover: () => master.kill().then(promoted),
    /** The same with the master left running, as in planned maintenance. */
    switchOver: () => ask("failover").then(promoted),
    stop: () => stopAll([sentinel, replica, master]),
  };
}
