import { timingSafeEqual } from "node:crypto";
import type { Scope } from "@runlease/contract";
import { EVERY_SPACE, RunleaseError } from "@runlease/contract";
import { sha256 } from "@runlease/core/agent";
import type { StoredApiKey } from "@runlease/core/features";
import { findApiKey, hasExpired, idOfKey } from "@runlease/core/features";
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
}

export const NOBODY: Caller = { name: "nobody", scopes: [], spaces: [] };
const ANONYMOUS: Caller = { name: "anonymous", scopes: ["admin"] };
const ADMIN: Caller = { name: "admin", scopes: ["admin"] };

export const hasScope = ({ scopes }: Caller, scope: Scope) =>
  scopes.includes(scope) || scopes.includes("admin");
export const sees = ({ spaces }: Caller, space: string) => spaces?.includes(space) ?? true;

/** With the recheck of open streams, this keeps a revocation well within five seconds. */
const CACHE_MS = 2000;
const MAX_CACHED = 1000;

const isSameHash = (a: string, b: string) => timingSafeEqual(Buffer.from(a), Buffer.from(b));

export const keyRefused = () =>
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
    if (this.adminHash === undefined) return ANONYMOUS;
    const [, key] = /^Bearer +(.+)$/i.exec(authorization) ?? [];
    if (!key) {
      throw new RunleaseError("UNAUTHORIZED", 'Send an API key in the header "Authorization: Bearer <key>".');
    }
    const hash = sha256(key);
    if (isSameHash(hash, this.adminHash)) return ADMIN;

    const keyId = idOfKey(key);
    const stored = keyId && (await this.find(keyId));
    if (!stored || !isSameHash(hash, stored.sha256)) throw keyRefused();
    const { name, scopes, spaces, agents, expiresAt } = stored.info;
    if (hasExpired(this.store, stored.info))
      throw new RunleaseError("UNAUTHORIZED", `This API key expired at ${expiresAt}. Ask for a new one.`);
    return {
      name,
      scopes,
      agents,
      expiresAt,
      spaces: spaces.includes(EVERY_SPACE) ? undefined : spaces,
      keyId,
    };
  }

  /** A key that has expired counts as revoked. */
  async isRevoked(keyId: string): Promise<boolean> {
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
