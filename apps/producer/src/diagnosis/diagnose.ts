import type { Finding } from "@runlease/contract";
import { messageOf, ok, RunleaseError, serious, warning } from "@runlease/contract";
import { listWorkers } from "@runlease/core/engine";
import type { Archived, StoreOptions } from "@runlease/core/features";
import { Deployment, readGates, readTotals } from "@runlease/core/features";
import { GLOBAL, isUnavailable, parseInfo, type Store, serverInfo } from "@runlease/core/redis";
import { archiveFindings } from "./archive.js";
import { providerFindings, runFindings, workerFindings } from "./fleet.js";
import { redisFindings } from "./redis.js";
import { clockFindings, encryptionFindings, requestSizeFinding } from "./service.js";

async function* examine(store: Archived): AsyncGenerator<Finding> {
  await store.link.checkDatabase();
  // Plain reads, since opening the store in an empty Redis would fix its number of shards.
  const [isDeployed, info] = await store.link.send(GLOBAL, (redis) =>
    Promise.all([redis.exists(store.key(GLOBAL, "settings")), redis.info()]),
  );
  yield ok("redis", `${store.link.address} answers.`);
  yield await requestSizeFinding(store.connectionOptions, store.key(GLOBAL, "absent"));
  if (!isDeployed) {
    yield* redisFindings(parseInfo(info));
    const fix = "Start a worker or a producer. If some are running, use their REDIS_URL and RUNLEASE_PREFIX.";
    yield warning("workers", "No runlease process has used this Redis with this prefix.", fix);
    return;
  }

  const servers = await Promise.all((await store.shards()).map((shard) => serverInfo(store, shard)));
  const distinct = [...new Map(servers.map((server) => [server.run_id, server])).values()];
  for (const [at, server] of distinct.entries()) {
    const which = distinct.length > 1 ? `Node ${at + 1} (port ${server.tcp_port}): ` : "";
    yield* redisFindings(server).map((finding) => ({ ...finding, message: which + finding.message }));
  }
  yield* clockFindings(store);
  yield* await encryptionFindings(store);
  yield* await archiveFindings(store);
  const [workers, load] = await Promise.all([listWorkers(store), readTotals(store)]);
  yield* workerFindings(workers);
  yield* runFindings(load, workers);
  yield* providerFindings(await readGates(store));
}

function fixFor(error: unknown) {
  if (isUnavailable(error))
    return "Start Redis, or correct REDIS_URL, with its password, and RUNLEASE_REDIS_MODE.";
  if (/^REDIS_URL /.test(messageOf(error))) return "Correct REDIS_URL.";
  return error instanceof RunleaseError
    ? "Give every process of the deployment the same release and settings."
    : "Check RUNLEASE_REDIS_MODE, and that the Redis user may run INFO and scripts.";
}

/** What is right and wrong with a deployment. A failure to look is one more finding. */
export async function diagnose(store: Store): Promise<Finding[]> {
  const findings: Finding[] = [];
  try {
    for await (const finding of examine(store)) findings.push(finding);
  } catch (error) {
    findings.push(serious("redis", messageOf(error), fixFor(error)));
  }
  return findings;
}

/** For a caller that has no store of its own. */
export function diagnoseRedis(settings: StoreOptions): Promise<Finding[]> {
  // No content is read, and opening with keys would register them.
  const store = new Deployment(
    { ...settings, encryptionKeys: undefined, requireEncryption: undefined },
    { isService: true, onlyLooks: true },
  );
  return diagnose(store).finally(() => store.close());
}
