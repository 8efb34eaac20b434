import { invalid, RunleaseError, runNotFound } from "@runlease/contract";
import { shardOfRef } from "../request/run-ref.js";
import { Codec } from "./codec.js";
import type { Connection, ConnectionOptions } from "./connection.js";
import handshakeLua from "./handshake.lua";
import type { JobOffer } from "./job-queues.js";
import { RunQueues } from "./job-queues.js";
import type { Slot } from "./keys.js";
import { checkPrefix, GLOBAL, MAX_SHARDS, shardOfSpace, slotPrefix } from "./keys.js";
import { RedisLink } from "./redis-link.js";
import type { Content, Script } from "./script.js";
import { defineScript, fromPairs } from "./script.js";
import { Subscriptions } from "./subscriptions.js";

export const FORMAT_VERSION = 1;

export interface StoreSettings extends ConnectionOptions {
  /** Starts every key, so that several deployments can share a Redis. Default `runlease`. */
  prefix?: string;
  /** Fixed by the first process to connect. Leave it out to use the stored count, or 1. */
  shards?: number;
  /** `id:base64,…`. The first key encrypts, and all of them decrypt. */
  encryptionKeys?: string;
}

const handshake = defineScript<string[]>(handshakeLua);

/** One deployment's data in Redis. The modules beside this one each work on a part of it. */
export class Store {
  readonly codec: Codec;
  readonly link: RedisLink;
  readonly subscriptions: Subscriptions;
  readonly queues: RunQueues;
  private readonly prefix: string;
  private shardCount: number | undefined;
  private opening: Promise<number> | undefined;
  private closed = false;

  constructor(private readonly options: StoreSettings = {}) {
    const { prefix = "runlease", shards = 1 } = options;
    if (!Number.isInteger(shards) || shards < 1 || shards > MAX_SHARDS) {
      throw invalid(`RUNLEASE_SHARDS must be a whole number from 1 to ${MAX_SHARDS}.`);
    }
    this.prefix = checkPrefix(prefix);
    this.codec = new Codec(options.encryptionKeys);
    this.link = new RedisLink(options);
    this.subscriptions = new Subscriptions(options);
    this.queues = new RunQueues(this.link, (shard) => this.key(shard, ""));
    // A Redis that restarted empty must learn the settings again before a newcomer sets others.
    this.link.connection.on("ready", () => {
      if (this.shardCount) this.agree().catch(() => {});
    });
  }

  get isClosed() {
    return this.closed;
  }

  /** The number of shards, once this process's settings are known to agree with the stored ones. */
  async open(): Promise<number> {
    if (this.shardCount) return this.shardCount;
    this.opening ??= this.agree().finally(() => {
      this.opening = undefined;
    });
    return this.opening;
  }

  async shards(): Promise<number[]> {
    return [...Array(await this.open()).keys()];
  }

  async shardOfSpace(space: string): Promise<number> {
    return shardOfSpace(space, await this.open());
  }

  async shardOfRun(runRef: string): Promise<number> {
    const shard = shardOfRef(runRef);
    if (shard === undefined || shard >= (await this.open())) throw runNotFound(String(runRef));
    return shard;
  }

  key(slot: Slot, name: string): string {
    return slotPrefix(this.prefix, slot) + name;
  }

  /** A plain command on one of a slot's keys. */
  async command<Reply>(slot: Slot, send: (redis: Connection) => Promise<Reply>): Promise<Reply> {
    await this.open();
    return this.link.send(slot, send);
  }

  /** Runs a script, and sees to the jobs that it offers. */
  async run<Reply>(slot: Slot, script: Script<Reply>, args: object, content?: Content): Promise<Reply> {
    if (!this.shardCount) await this.open();
    const [reply, jobs] = await this.evaluate(slot, script, args, content?.values);
    if (slot !== GLOBAL && jobs.length > 0) this.queues.add(slot, jobs);
    return reply;
  }

  async close(): Promise<void> {
    await this.queues.close();
    this.closed = true;
    this.link.close();
    this.subscriptions.close();
  }

  private evaluate<Reply>(slot: Slot, script: Script<Reply>, args: object, content: string[] = []) {
    const all = [this.key(slot, ""), JSON.stringify(args), ...content];
    const bytes = all.reduce((sum, value) => sum + value.length, 0);
    const evaluate = (redis: Connection) =>
      redis.evalsha(script.sha, 1, all).catch((error: Error) => {
        if (!error.message.startsWith("NOSCRIPT")) throw error;
        return redis.eval(script.source, 1, all);
      });
    return this.link.send(slot, evaluate, bytes) as Promise<[Reply, JobOffer[]]>;
  }

  private async agree(): Promise<number> {
    const keys = Object.fromEntries(this.codec.fingerprints().map(([id, print]) => [`key:${id}`, print]));
    const shards = this.shardCount ?? this.options.shards;
    const settings = { format: String(FORMAT_VERSION), shards: String(shards ?? 1), ...keys };
    const checked = ["format", ...(shards ? ["shards"] : []), ...Object.keys(keys)];
    const stored = fromPairs((await this.evaluate(GLOBAL, handshake, { settings, checked }))[0]);

    const conflict = (message: string) => new RunleaseError("CONFLICT", message);
    if (stored.format !== settings.format) {
      throw conflict(
        `Redis holds format ${stored.format}, and this runlease reads ${FORMAT_VERSION}. Upgrade it.`,
      );
    }
    if (shards && stored.shards !== settings.shards) {
      throw conflict(
        `This deployment has ${stored.shards} shard(s), not ${shards}. Set RUNLEASE_SHARDS to ${stored.shards}, or use another RUNLEASE_PREFIX.`,
      );
    }
    const wrong = Object.keys(keys).find((name) => name in stored && stored[name] !== keys[name]);
    if (wrong) {
      throw conflict(
        `The encryption key "${wrong.slice(4)}" is not the one that this deployment knows by that id. Correct RUNLEASE_ENCRYPTION_KEYS, and give a new key a new id.`,
      );
    }
    this.shardCount = Number(stored.shards);
    return this.shardCount;
  }
}
