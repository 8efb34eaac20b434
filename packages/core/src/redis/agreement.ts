import { RunleaseError } from "@runlease/contract";
import type { Codec } from "./codec.js";
import type { Shape } from "./field-types.js";
import { BOOLEAN, optional, shaped } from "./field-types.js";
import handshakeLua from "./handshake.lua";
import { FORMAT_VERSION } from "./hash-fields.js";
import { GLOBAL } from "./keys.js";
import { deniedError, NEEDED_COMMANDS } from "./permissions.js";
import permissionsLua from "./permissions.lua";
import type { RedisLink } from "./redis-link.js";
import { defineScript, fromPairs } from "./script.js";
import type { ScriptSender } from "./script-sender.js";
import type { StoreRole, StoreSettings } from "./store-settings.js";
import type { Troubles } from "./troubles.js";

const handshake = defineScript(handshakeLua, {
  args: {
    settings: shaped<Record<string, string>>(),
    checked: shaped<string[]>(),
    requiresEncryption: optional(BOOLEAN),
  },
  reply: shaped<[nowMs: number, settings: string[]]>(),
  needsRoom: true,
});

const permissions = defineScript(permissionsLua, {
  args: { commands: shaped<string[]>() },
  reply: shaped<string[]>(),
  isReadOnly: true,
});

/** How often a process that is at work looks whether its settings still agree with the stored ones. */
const AGREE_EVERY_MS = 1000;

const conflict = (message: string) => new RunleaseError("CONFLICT", message);

export const otherFormat = (format: string | undefined) =>
  conflict(`Redis holds format ${format}, and this runlease reads ${FORMAT_VERSION}. Upgrade it.`);

export const encryptionRequired = () =>
  conflict(
    "This deployment requires encryption (RUNLEASE_REQUIRE_ENCRYPTION), and this process has no keys. Set RUNLEASE_ENCRYPTION_KEYS.",
  );

const NO_KEYS =
  "This deployment has used encryption keys, and this process has none: it stores content in the clear, and cannot read encrypted runs. Set RUNLEASE_ENCRYPTION_KEYS.";

interface AgreementParts {
  settings: StoreSettings & { prefix: string };
  role: StoreRole;
  link: RedisLink;
  sender: ScriptSender;
  codec: Codec;
  troubles: Troubles;
}

/** What this process and its Redis must agree on, and what it learns by asking: the shards, its rights, the time. */
export class Agreement {
  shards: number | undefined;
  /** The commands that the Redis user may not send. */
  denied: string[] = [];
  /** The deployment has used encryption keys, and this process has none. */
  lacksKeys = false;
  requiresEncryption = false;
  /** Why this process may no longer work here, as after a newer release has raised the format. */
  refusal: RunleaseError | undefined;
  onRefusal: ((refusal: RunleaseError) => void) | undefined;
  private agreedAtMs = 0;
  private opening: Promise<number> | undefined;
  /** Redis's time when `performance.now()` was 0. */
  private timeOriginMs = Date.now() - performance.now();

  constructor(private readonly parts: AgreementParts) {
    // A Redis that restarted empty must learn the settings again before a newcomer sets others.
    parts.link.connection.on("ready", () => {
      if (this.shards) void this.agreeAgain(parts.link.checkDatabase());
    });
  }

  /** Redis's time, as of the last exchange. This process's own clock may be wrong. */
  get nowMs(): number {
    return Math.floor(this.timeOriginMs + performance.now());
  }

  /** The number of shards, once this process's settings are known to agree with the stored ones. */
  open(): number | Promise<number> {
    if (!this.shards) {
      this.opening ??= this.join().finally(() => {
        this.opening = undefined;
      });
      return this.opening;
    }
    // In the background, so that no shard's work waits for the node that holds the settings.
    if (performance.now() - this.agreedAtMs > AGREE_EVERY_MS) void this.agreeAgain();
    if (this.refusal) throw this.refusal;
    return this.shards;
  }

  async agreeAgain(first?: Promise<void>): Promise<void> {
    this.agreedAtMs = performance.now();
    try {
      await first;
      await this.agree();
      this.refusal = undefined;
    } catch (error) {
      if (error instanceof RunleaseError && error.code === "CONFLICT") this.refuse(error);
      else this.parts.troubles.report("connection", error);
    }
  }

  refuse(refusal: RunleaseError): RunleaseError {
    this.refusal = refusal;
    this.onRefusal?.(refusal);
    return refusal;
  }

  /** The checks come first, so that a process that is refused has written nothing. */
  private async join(): Promise<number> {
    const { link, sender, role, settings } = this.parts;
    await link.checkDatabase();
    [this.denied] = await sender.send(GLOBAL, permissions, { args: { commands: NEEDED_COMMANDS } });
    if (role.isService && this.denied.length > 0) throw deniedError(this.denied, settings.prefix);
    this.agreedAtMs = performance.now();
    return this.agree(settings.requireEncryption);
  }

  private async agree(requiresEncryption?: boolean): Promise<number> {
    const { codec, sender, role } = this.parts;
    const keys = Object.fromEntries(codec.fingerprints().map(([id, print]) => [`key:${id}`, print]));
    const shards = this.shards ?? this.parts.settings.shards;
    const settings = { format: String(FORMAT_VERSION), shards: String(shards ?? 1), ...keys };
    const checked = ["format", ...(shards ? ["shards"] : []), ...Object.keys(keys)];
    const args: Shape<typeof handshake.args> = { settings, checked, requiresEncryption };
    const [[nowMs, pairs]] = await sender.send(GLOBAL, handshake, { args });
    this.timeOriginMs = nowMs - performance.now();
    const stored = fromPairs(pairs);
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
    this.requiresEncryption = "requiresEncryption" in stored;
    // A client can still cancel and delete. A worker or a producer would only fail what it is given.
    if (this.requiresEncryption && !codec.keyId && role.isService && !role.onlyLooks)
      throw encryptionRequired();
    const lacksKeys = !codec.keyId && Object.keys(stored).some((name) => name.startsWith("key:"));
    if (lacksKeys && !this.lacksKeys) role.onWarning?.(NO_KEYS);
    this.lacksKeys = lacksKeys;
    this.shards = Number(stored.shards);
    return this.shards;
  }
}
