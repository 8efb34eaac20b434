import { createCipheriv, createDecipheriv, createHash, createHmac, randomBytes } from "node:crypto";
import type { ErrorCode } from "@runlease/contract";
import { invalid, RunleaseError } from "@runlease/contract";

const SEALED = "enc1:";
const IV_BYTES = 12;
const TAG_BYTES = 16;
const DIGEST_CHARS = 22;

/** This process cannot read the content, as when it lacks the key. Nothing is wrong with what is stored. */
export class UnreadableError extends RunleaseError {
  constructor(message: string, options?: ErrorOptions, code: ErrorCode = "UNAVAILABLE") {
    super(code, message, { ...options, reason: "unreadable" });
  }
}

/** The content is of a kind that only a newer release knows. */
export class NewerDataError extends UnreadableError {
  constructor(message: string) {
    super(message, undefined, "CONFLICT");
  }
}

function parseKeys(text: string): Map<string, Buffer> {
  const keys = new Map<string, Buffer>();
  for (const [index, item] of text.split(",").entries()) {
    const [, id = "", base64 = ""] = /^([\w.-]{1,32}):([\w+/=-]+)$/.exec(item.trim()) ?? [];
    const key = Buffer.from(base64, "base64");
    if (key.length !== 32) {
      throw invalid(
        `Encryption key ${index + 1} is not of the form id:base64 with 32 bytes. Make one with: echo "k1:$(openssl rand -base64 32)"`,
      );
    }
    if (keys.has(id)) throw invalid(`Two encryption keys have the id "${id}". Give each its own.`);
    keys.set(id, key);
  }
  return keys;
}

/**
 * All content enters and leaves Redis through here: as JSON, or as JSON under AES-256-GCM. `place` names the
 * owner and the field, and is authenticated, so sealed content cannot be moved to another run.
 */
export class Codec {
  private readonly keys: Map<string, Buffer>;
  /** The key that encrypts, if any. */
  readonly keyId: string | undefined;

  /** `keys` is `id:base64,…`. The first encrypts, and all decrypt. */
  constructor(keys?: string) {
    this.keys = keys ? parseKeys(keys) : new Map();
    [this.keyId] = this.keys.keys();
  }

  get keyIds(): string[] {
    return [...this.keys.keys()];
  }

  /** Stored beside the data, so that a wrong key under a known id is refused before it writes anything. */
  fingerprints(): [id: string, fingerprint: string][] {
    return [...this.keys].map(([id, key]) => [
      id,
      createHmac("sha256", key).update("runlease").digest("hex"),
    ]);
  }

  /** What content is looked up by. The first is for writing, and the others are for what was written before. */
  digests(text: string): [string, ...string[]] {
    const plain = createHash("sha256").update(text).digest("base64url");
    const keyed = [...this.keys.values()].map((key) =>
      createHmac("sha256", key).update(`index ${text}`).digest("base64url"),
    );
    return [...keyed, plain].map((digest) => digest.slice(0, DIGEST_CHARS)) as [string];
  }

  encode(value: unknown, place: string): string {
    const json = JSON.stringify(value);
    const key = this.keyId && this.keys.get(this.keyId);
    if (!key) return json;
    const iv = randomBytes(IV_BYTES);
    const cipher = createCipheriv("aes-256-gcm", key, iv).setAAD(Buffer.from(place));
    const sealed = Buffer.concat([iv, cipher.update(json, "utf8"), cipher.final(), cipher.getAuthTag()]);
    return `${SEALED}${this.keyId}:${sealed.toString("base64")}`;
  }

  decode<Value>(stored: string, place: string): Value {
    return JSON.parse(stored.startsWith(SEALED) ? this.unseal(stored, place) : stored);
  }

  private unseal(stored: string, place: string): string {
    const idEnd = stored.indexOf(":", SEALED.length);
    const id = stored.slice(SEALED.length, idEnd);
    const key = this.keys.get(id);
    if (!key) {
      throw new UnreadableError(
        `This data is encrypted with the key "${id}", which this process lacks. Add it to RUNLEASE_ENCRYPTION_KEYS.`,
      );
    }
    const sealed = Buffer.from(stored.slice(idEnd + 1), "base64");
    try {
      const decipher = createDecipheriv("aes-256-gcm", key, sealed.subarray(0, IV_BYTES), {
        authTagLength: TAG_BYTES,
      });
      decipher.setAAD(Buffer.from(place)).setAuthTag(sealed.subarray(-TAG_BYTES));
      return Buffer.concat([
        decipher.update(sealed.subarray(IV_BYTES, -TAG_BYTES)),
        decipher.final(),
      ]).toString();
    } catch (cause) {
      throw new UnreadableError(
        `The encryption key "${id}" does not open this data. Either the key is wrong or the data was altered.`,
        { cause },
      );
    }
  }
}
