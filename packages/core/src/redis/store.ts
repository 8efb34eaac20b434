import { invalid, RunleaseError, runNotFound } from "@runlease/contract";
import { shardOfRef } from "../request/run-ref.js";
import { Codec } from "./codec.js";
import type { Connection, ConnectionOptions } from "./connection.js";
import type { Fields, Shape } from "./field-types.js";
import { shaped } from "./field-types.js";
import handshakeLua from "./handshake.lua";
import { FORMAT_VERSION } from "./hash-fields.js";
import type { JobOffer } from "./job-queues.js";
import { JobQueues } from "./job-queues.js";
import type { Slot } from "./keys.js";
import { checkPrefix, GLOBAL, MAX_SHARDS, shardOfSpace, slotPrefix } from "./keys.js";
import { deniedError, NEEDED_COMMANDS } from "./permissions.js";
import permissionsLua from "./permissions.lua";
import { RedisLink } from "./redis-link.js";
import type { Content, ExactArgs, LuaScript } from "./script.js";
import { defineScript, fromPairs, withSourceLines } from "./script.js";
import { Subscriptions } from "./subscriptions.js";
import type { TroubleLog } from "./troubles.js";
import { Troubles } from "./troubles.js";

export interface StoreSettings extends ConnectionOptions {
  /** Starts every key, so that several deployments can share a Redis. Default `runlease`. */
  prefix?: string;
  /** Fixed by the first process to connect. Leave it out to use the stored count, or 1. */
  shards?: number;
  /** `id:base64,…`. The first key encrypts, and all of them decrypt. */
  encryptionKeys?: string;
}

const handshake = defineScript(handshakeLua, {
  args: { settings: shaped<Record<string, string>>(), checked: shaped<string[]>() },
  reply: shaped<string[]>(),
});

const permissions = defineScript(permissionsLua, {
  args: { commands: shaped<string[]>() },
  reply: shaped<string[]>(),
  isReadOnly: true,
});

/** How often a process that is at work looks whether its settings still agree with the stored ones. */
const AGREE_EVERY_MS = 1000;

const conflict = (message: string) => new RunleaseError("CONFLICT", message);
const otherFormat = (format: string | undefined) =>
  conflict(`Redis holds format ${format}, and this runlease reads ${FORMAT_VERSION}. Upgrade it.`);

export interface StoreRole {
  log?: TroubleLog;
  /** A worker or a producer, which needs every command. A client is refused only what it cannot finish. */
  isService?: boolean;
}

/** One deployment's data in Redis. The engine and the features each work on a part of it. */
export class Store {
  readonly codec: Codec;
  readonly link: RedisLink;
  readonly subscriptions: Subscriptions;
  readonly queues: JobQueues;
  readonly troubles: Troubles;
  /** Why this process may no longer work here, as after a newer release has raised the format. */
  refusal: RunleaseError | undefined;
  onRefusal: ((refusal: RunleaseError) => void) | undefined;
  private readonly prefix: string;
  /** The scripts that this connection has sent whole, and to which slots. */
  private readonly loaded = new Map<LuaScript, Set<Slot>>();
  private denied: string[] = [];
  private agreedAtMs = 0;
  private shardCount: number | undefined;
  private opening: Promise<number> | undefined;
  private closed = false;

  constructor(
    private readonly options: StoreSettings = {},
    private readonly role: StoreRole = {},
  ) {
    const { prefix = "runlease", shards = 1 } = options;
    if (!Number.isInteger(shards) || shards < 1 || shards > MAX_SHARDS) {
      throw invalid(`RUNLEASE_SHARDS must be a whole number from 1 to ${MAX_SHARDS}.`);
    }
    this.prefix = checkPrefix(prefix);
    this.codec = new Codec(options.encryptionKeys);
    this.troubles = new Troubles(role.log);
    this.link = new RedisLink(options, this.troubles.reporter("connection"));
    this.subscriptions = new Subscriptions(options, this.troubles);
    this.queues = new JobQueues(this.link, this.troubles, (shard) => this.key(shard, ""));
    this.link.connection.on("close", () => this.loaded.clear());
    // A Redis that restarted empty must learn the settings again before a newcomer sets others.
    this.link.connection.on("ready", () => {
      if (this.shardCount) this.agreeAgain();
    });
  }

  get isClosed() {
    return this.closed;
  }

  /** The number of shards, once this process's settings are known to agree with the stored ones. */
  async open(): Promise<number> {
    if (this.shardCount) return this.stillAgreed(this.shardCount);
    this.opening ??= this.join().finally(() => {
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
  async run<Args extends Fields, Reply, Given extends Shape<Args>>(
    slot: Slot,
    script: LuaScript<Args, Reply>,
    args: ExactArgs<Args, Given>,
    content?: Content,
  ): Promise<Reply> {
    if (this.shardCount) this.stillAgreed(this.shardCount);
    else await this.open();
    if (this.denied.length > 0 && !script.isReadOnly) {
      const lacking = this.denied.filter((name) => script.commands.has(name));
      if (lacking.length > 0) throw deniedError(lacking, this.prefix);
    }
    // On a cluster the settings are in another slot, so only the periodic check sees a new format.
    const checksFormat = this.options.redisMode !== "cluster";
    const [reply, jobs, unpublished] = await this.evaluate(slot, script, args, content?.values, checksFormat);
    if (slot !== GLOBAL && jobs.length > 0) this.queues.add(slot, jobs);
    if (unpublished) this.troubles.report("publish", deniedError(["PUBLISH"], this.prefix));
    return reply;
  }

  async close(): Promise<void> {
    await this.queues.close();
    this.closed = true;
    this.troubles.close();
    this.link.close();
    this.subscriptions.close();
  }

  private evaluate<Reply>(
    slot: Slot,
    script: LuaScript<Fields, Reply>,
    args: object,
    content: string[] = [],
    checksFormat = false,
  ) {
    const keys = checksFormat ? [this.key(slot, ""), this.key(GLOBAL, "settings")] : [this.key(slot, "")];
    const all = [...keys, JSON.stringify(args), ...content];
    const bytes = all.reduce((sum, value) => sum + value.length, 0);
    const explain = (error: Error) => {
      error.message = withSourceLines(script, error.message);
      throw error;
    };
    const evaluate = (redis: Connection) => {
      const sendWhole = () => redis.eval(script.text, keys.length, all).catch(explain);
      // Sending it again after NOSCRIPT would let later calls overtake this one, and reorder a bulk submission.
      const slots = this.loaded.get(script) ?? new Set();
      if (!slots.has(slot)) {
        this.loaded.set(script, slots.add(slot));
        return sendWhole();
      }
      return redis
        .evalsha(script.sha, keys.length, all)
        .catch((error: Error) => (error.message.startsWith("NOSCRIPT") ? sendWhole() : explain(error)));
    };
    return this.link.send(slot, evaluate, bytes).catch((error: Error) => {
      const [, format] = /^(?:ERR )?FORMAT (.*)/.exec(error.message) ?? [];
      throw format === undefined ? error : this.refuse(otherFormat(format));
    }) as Promise<[Reply, JobOffer[], unpublished?: string]>;
  }

  private stillAgreed(shards: number): number {
    if (performance.now() - this.agreedAtMs > AGREE_EVERY_MS) this.agreeAgain();
    if (this.refusal) throw this.refusal;
    return shards;
  }

  /** In the background, so that no shard's work waits for the node that holds the settings. */
  private agreeAgain() {
    this.agreedAtMs = performance.now();
    this.agree().then(
      () => {
        this.refusal = undefined;
      },
      (error) => {
        if (error instanceof RunleaseError && error.code === "CONFLICT") this.refuse(error);
        else this.troubles.report("connection", error);
      },
    );
  }

  private refuse(refusal: RunleaseError) {
    this.refusal = refusal;
    this.onRefusal?.(refusal);
    return refusal;
  }

  /** The permissions come first, so that a process that is refused has written nothing. */
  private async join(): Promise<number> {
    [this.denied] = await this.evaluate(GLOBAL, permissions, { commands: NEEDED_COMMANDS });
    if (this.role.isService && this.denied.length > 0) throw deniedError(this.denied, this.prefix);
    this.agreedAtMs = performance.now();
    return this.agree();
  }

  private async agree(): Promise<number> {
    const keys = Object.fromEntries(this.codec.fingerprints().map(([id, print]) => [`key:${id}`, print]));
    const shards = this.shardCount ?? this.options.shards;
    const settings = { format: String(FORMAT_VERSION), shards: String(shards ?? 1), ...keys };
    const checked = ["format", ...(shards ? ["shards"] : []), ...Object.keys(keys)];
    const stored = fromPairs((await this.evaluate(GLOBAL, handshake, { settings, checked }))[0]);

    if (stored.format !== settings.format) throw otherFormat(stored.format);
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
