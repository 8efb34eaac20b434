import type { Setup } from "@runlease/contract";
import type { Codec } from "../../redis/codec.js";
import { sha256 } from "../../request/request-hash.js";
import { encodeSetup } from "../state/stored-run.js";

const storedSetups = new WeakMap<Setup, { keyId?: string; digest: string; encoded: string }>();

/** The key's id is in the digest, so that a run never leans on a copy made in the clear or under an older key. */
export function storedSetup(codec: Codec, setup: Setup) {
  let stored = storedSetups.get(setup);
  if (!stored || stored.keyId !== codec.keyId) {
    const digest = sha256(JSON.stringify([codec.keyId, setup])).slice(0, 32);
    stored = { keyId: codec.keyId, digest, encoded: encodeSetup(codec, digest, setup) };
    storedSetups.set(setup, stored);
  }
  return stored;
}

const MAX_PROMPTS = 200;
const prompts = new Map<string, Setup>();

/** The setup of a run that has not begun, so that a backlog holds an agent's prompt once. */
export function promptSetup(system = ""): Setup {
  const setup = prompts.get(system) ?? { system, tools: [] };
  if (prompts.size >= MAX_PROMPTS) prompts.clear();
  prompts.set(system, setup);
  return setup;
}
