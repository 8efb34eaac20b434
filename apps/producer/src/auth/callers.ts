import { timingSafeEqual } from "node:crypto";
import type { Scope } from "@runlease/contract";
import { EVERY_SPACE, RunleaseError } from "@runlease/contract";
import { sha256 } from "@runlease/core/agent";
import type { Chat, StoredApiKey } from "@runlease/core/features";
import {
  findApiKey,
  hasExpired,
  idOfKey,
  isChatToken,
  openChat,
  tokenExpired,
} from "@runlease/core/features";
import type { Store } from "@runlease/core/redis";

export interface Caller {
  name: string;
  scopes: Scope[];
  /** Absent means all. */
  spaces?: string[];
  /** Absent means any agent, and requests that name none. */
  agents?: string[];
  expiresAt?: string;
  /** Only for a stored key, which can be revoked. */
  keyId?: string;
  /** Only for the admin key. */
  adminHash?: string;
  /** Only for an end user's token, whose `keyId` is that of the key that made it. */
  chat?: Chat;
}

export const NOBODY: Caller = { name: "nobody", scopes: [], spaces: [] };
const ANONYMOUS: Caller = { name: "anonymous", scopes: ["admin"] };

export const hasScope = ({ scopes }: Caller, scope: Scope) =>
  scopes.includes(scope) || scopes.includes("admin");
export const sees = ({ spaces }: Caller, space: string) => spaces?.includes(space) ?? true;

/** With the recheck of open streams, this keeps a revocation well within five seconds. */
const CACHE_MS = 2000;
const MAX_CACHED = 1000;

const isSameHash = (a: string, b: string) => timingSafeEqual(Buffer.from(a), Buffer.from(b));

const bearerOf = (authorization: string) => /^Bearer +(.+)$/i.exec(authorization)?.[1] ?? "";

const keyRefused = () =>
  new RunleaseError("UNAUTHORIZED", "This API key is not known. It may be mistyped, or have been revoked.");

/** Tells who holds a key. */
export class Callers {
  private readonly cache = new Map<string, { atMs: number; found: Promise<StoredApiKey | undefined> }>();
  private readonly adminHash: string | undefined;

  constructor(
    private readonly store: Store,
    adminKey: string | undefined,
  ) {
    this.adminHash = adminKey && sha256(adminKey);
  }

  get needsKeys() {
    return this.adminHash !== undefined;
  }

  async identify(authorization = ""): Promise<Caller> {
    const key = bearerOf(authorization);
    if (isChatToken(key))
      throw new RunleaseError(
        "UNAUTHORIZED",
        "This is an end user's token, which works only on the chat routes.",
      );
    if (this.adminHash === undefined) return ANONYMOUS;
    if (!key) {
      throw new RunleaseError("UNAUTHORIZED", 'Send an API key in the header "Authorization: Bearer <key>".');
    }
    const hash = sha256(key);
    if (isSameHash(hash, this.adminHash)) return { name: "admin", scopes: ["admin"], adminHash: hash };

    const keyId = idOfKey(key);
    const stored = keyId && (await this.find(keyId));
    if (!stored || !isSameHash(hash, stored.sha256)) throw keyRefused();
    const { name, scopes, spaces, agents, expiresAt } = stored.info;
    if (hasExpired(this.store, stored.info))
      throw new RunleaseError("UNAUTHORIZED", `This API key expired at ${expiresAt}. Ask for a new one.`, {
        reason: "expired",
      });
    return {
      name,
      scopes,
      agents,
      expiresAt,
      spaces: spaces.includes(EVERY_SPACE) ? undefined : spaces,
      keyId,
    };
  }

  /** The token is what selects the conversation, so it is needed even where keys are not. */
  async identifyEndUser(authorization = ""): Promise<Caller> {
    const chat = await openChat(this.store, bearerOf(authorization), this.adminHash);
    return { ...NOBODY, keyId: chat.keyId, chat };
  }

  /** Why a caller who was let in may no longer go on, if that is so. */
  async lapseOf({ keyId, chat }: Caller): Promise<RunleaseError | undefined> {
    if (chat && chat.expiresAtMs <= this.store.agreement.nowMs) return tokenExpired();
    return keyId && (await this.isRevoked(keyId)) ? keyRefused() : undefined;
  }

  /** A key that has expired counts as revoked. */
  private async isRevoked(keyId: string): Promise<boolean> {
    const stored = await this.find(keyId);
    return !stored || hasExpired(this.store, stored.info);
  }

  forget(keyId: string) {
    this.cache.delete(keyId);
  }

  private find(keyId: string) {
    const cached = this.cache.get(keyId);
    if (cached && performance.now() - cached.atMs < CACHE_MS) return cached.found;
    this.forget(keyId);
    const [oldest] = this.cache.keys();
    if (oldest && this.cache.size >= MAX_CACHED) this.forget(oldest);
    const found = findApiKey(this.store, keyId);
    this.cache.set(keyId, { atMs: performance.now(), found });
    found.catch(() => this.forget(keyId));
    return found;
  }
}
