import type { ChatToken } from "@runlease/contract";
import { invalid, parseInput, RunleaseError, tokenSettingsSchema, withinSize } from "@runlease/contract";
import { findRun } from "../../engine/runs/read-runs.js";
import { redisFull } from "../../engine/runs/submit-runs.js";
import type { SessionName } from "../../engine/state/stored-run.js";
import { isFull } from "../../redis/server-info.js";
import type { Store } from "../../redis/store.js";
import { parseRequest, plainRequest } from "../../request/parse-request.js";
import type { Deployment } from "../callbacks/deployment.js";
import { readKeptRuns, sessionRuns } from "../sessions/stored-sessions.js";
import { agentFor, checkInputs, checkReach, isSessionOf } from "../submissions/to-agents.js";
import type { Owner } from "./stored-tokens.js";
import { isSameOwner, storeToken } from "./stored-tokens.js";

/** Each message's run stores its own copy of the context. */
const MAX_SETTINGS_BYTES = 32 * 1024;

/** The key that asks for a token, which ends with it. The library has none. */
export interface TokenMaker {
  agents?: string[];
  keyId?: string;
  adminHash?: string;
  expiresAt?: string;
}

const taken = () =>
  new RunleaseError(
    "CONFLICT",
    "sessionId: that conversation is another user's or another agent's. Choose another.",
  );

/** Throws unless all of the conversation's runs are the owner's. Gives whether a part of it was imported. */
async function checkOwner(store: Store, name: SessionName, owner: Owner): Promise<boolean> {
  // In this order, since a run moves from the line to the exchanges.
  for (const runRef of await sessionRuns(store, name, "line")) {
    const run = await findRun(store, runRef);
    if (run && !isSameOwner(run.body.request, owner)) throw taken();
  }
  const [shard, finished] = [
    await store.shardOfSpace(name.space),
    await sessionRuns(store, name, "exchanges"),
  ];
  let hasImport = false;
  for await (const { body } of readKeptRuns(store, shard, finished)) {
    if (body && !isSameOwner(body.request, owner)) throw taken();
    hasImport ||= !body;
  }
  return hasImport;
}

export async function createToken(
  store: Deployment,
  input: unknown,
  maker: TokenMaker = {},
): Promise<ChatToken> {
  const given = withinSize(input, MAX_SETTINGS_BYTES, "A token, with its context,");
  const { ttlMs, maxMessages, ...asked } = parseInput(
    tokenSettingsSchema,
    Object(given).agent ? plainRequest(Object(given)) : given,
  );
  const { agent, sessionId: session, space, userId, context } = asked;
  if (session.startsWith("task:"))
    throw invalid('sessionId: those that start with "task:" are stored tasks\'. Choose another.');
  if (maker.agents) checkReach({ agent }, maker.agents);
  // What would refuse every message is said here, to someone who can mend it.
  const published = await agentFor(store, {
    request: parseRequest({ agent, task: "-" }),
    reach: maker.agents,
  });
  await checkInputs(store, published, {}, "agent: a chat sends no ");

  const name = { space, session };
  const hasImport = await checkOwner(store, name, { agent, userId });
  const reach = hasImport && !maker.agents ? [agent, ""] : [agent];
  if (!(await isSessionOf(store, name, reach))) throw taken();
  if (await isFull(store, await store.shardOfSpace(space))) throw redisFull("messages");

  const keyEndsAtMs = maker.expiresAt ? Date.parse(maker.expiresAt) : Infinity;
  const expiresAtMs = Math.min(Math.floor(store.agreement.nowMs) + ttlMs, keyEndsAtMs);
  const grant = { ...name, agent, userId, context, maxMessages, reach, keyId: maker.keyId };
  const token = await storeToken(store, grant, expiresAtMs, maker.adminHash);
  if (!token) throw taken();
  return { token, expiresAt: new Date(expiresAtMs).toISOString() };
}
