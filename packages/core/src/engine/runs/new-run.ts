import type {
  AcceptedRequest,
  Block,
  DescendantCall,
  Form,
  TimedEntry,
  ValidRequest,
} from "@runlease/contract";
import { CURRENT_FORM, canonicalJson, formOf, PRIORITIES, storedPool } from "@runlease/contract";
import type { Codec } from "../../redis/codec.js";
import type { Content } from "../../redis/content.js";
import { shaped } from "../../redis/field-types.js";
import type { CreationFields } from "../../redis/hash-fields.js";
import { isFull } from "../../redis/server-info.js";
import type { Store } from "../../redis/store.js";
import { attachmentBlock, summarizeAttachments } from "../../request/attachments.js";
import { reuseOf } from "../../request/parse-request.js";
import { requestHash, sha256 } from "../../request/request-hash.js";
import type { StoredRequest } from "../state/stored-run.js";
import { encodeBody, encodeCallback, encodeEntry, encodeFiles } from "../state/stored-run.js";
import type { RunWithJournal } from "./read-runs.js";

/** Where a run comes from, beyond what its request says. */
export type Origin = Pick<CreationFields, "parent" | "depth" | "task" | "taskVersion" | "source" | "trace">;

/** A run that is about to be stored. */
export interface NewRun {
  hash: string;
  form: Form;
  body: StoredRequest;
  files: Block[];
  origin: Origin;
  retryOf?: string;
  /** The entries that it goes on from. */
  journal?: TimedEntry[];
}

export function newRun(
  valid: ValidRequest,
  origin: Origin = {},
  extra: Omit<StoredRequest, "request"> = {},
): NewRun {
  const { attachments } = valid;
  const request: AcceptedRequest = attachments
    ? { ...valid, attachments: summarizeAttachments(attachments) }
    : valid;
  const files = attachments?.map(attachmentBlock) ?? [];
  return { hash: requestHash(valid), form: CURRENT_FORM, body: { request, ...extra }, files, origin };
}

/** `run` as the successor of `old`, going on from its journal unless it is to be fresh. */
export function succeeding(old: RunWithJournal, run: NewRun, isFresh = false): NewRun {
  const body = { ...run.body, unresolvedBelow: undefined };
  if (isFresh) return { ...run, body, retryOf: old.runRef };
  const journal = old.journal.filter(({ type }) => type !== "end");
  const form = journal.find((entry) => entry.type === "start")?.form ?? formOf(old.fields.pool);
  const below =
    old.record.unresolvedCalls?.filter((call): call is DescendantCall => call.runRef !== undefined) ?? [];
  const unresolvedBelow = below.length > 0 ? below : undefined;
  return { ...run, body: { ...body, unresolvedBelow }, form, retryOf: old.runRef, journal };
}

function callbackSpec(codec: Codec, content: Content, { hash, body: { request } }: NewRun) {
  const { callbackUrl: url, metadata } = request;
  if (url === undefined) return undefined;
  const digest = sha256(canonicalJson({ hash, url, metadata })).slice(0, 20);
  const target = encodeCallback(codec, digest, { url, metadata });
  return { digest, target: content.add(target), bytes: target.length };
}

export type RunSpec = ReturnType<typeof runSpec>;

export const RUN_SPEC = shaped<RunSpec>(
  "id",
  "fields",
  "request",
  "files",
  "journal",
  "goesOn",
  "bytes",
  "retryOf",
  "reuse",
  "callback",
  "digest",
  "target",
);

/** What creating.lua is given. The numbers are indexes into the script's content. */
export function runSpec(codec: Codec, content: Content, id: string, run: NewRun) {
  const { request } = run.body;
  const hasFiles = run.files.length > 0;
  const journal = run.journal?.map(({ atMs, ...entry }) => `${atMs} ${encodeEntry(codec, id, entry)}`);
  const fields: CreationFields = {
    hash: run.hash,
    space: request.space,
    piece: request.piece,
    pool: storedPool(request.pool ?? "default", run.form),
    priority: PRIORITIES.indexOf(request.priority ?? "normal"),
    group: request.group,
    direct: request.group === undefined ? 1 : undefined,
    session: request.sessionId,
    deadline: request.deadline === undefined ? undefined : Date.parse(request.deadline),
    maxAttempts: request.limits?.maxAttempts,
    encrypted: codec.keyId ? 1 : undefined,
    hasFiles: hasFiles ? 1 : undefined,
    journalBytes: journal?.reduce((sum, line) => sum + line.length, 0),
    ...run.origin,
  };
  return {
    id,
    fields,
    reuse: reuseOf(request),
    request: content.add(encodeBody(codec, id, run.body)),
    files: hasFiles ? content.add(encodeFiles(codec, id, run.files)) : undefined,
    callback: callbackSpec(codec, content, run),
    retryOf: run.retryOf,
    goesOn: run.journal !== undefined,
    journal: journal?.length ? content.addList(journal) : undefined,
  };
}

/** Whether Redis is too full for these runs. If so their content is not sent, since only an equal run can answer. */
export async function isTooFull(
  store: Store,
  shard: number,
  specs: RunSpec[],
  content: Content,
): Promise<boolean> {
  if (!(await isFull(store, shard, content.size))) return false;
  for (const { request, files, journal } of specs) content.omit(request, files, journal);
  return true;
}
