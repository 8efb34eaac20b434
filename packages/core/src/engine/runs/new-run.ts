import type { AcceptedRequest, Block, Form, TimedEntry, ValidRequest } from "@runlease/contract";
import { CURRENT_FORM, canonicalJson, formOf, PRIORITIES, storedPool } from "@runlease/contract";
import type { Codec } from "../../redis/codec.js";
import { shaped } from "../../redis/field-types.js";
import type { CreationFields } from "../../redis/hash-fields.js";
import type { Content } from "../../redis/script.js";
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
  if (isFresh) return { ...run, retryOf: old.runRef };
  const journal = old.journal.filter(({ type }) => type !== "end");
  const form = journal.find((entry) => entry.type === "start")?.form ?? formOf(old.fields.pool);
  return { ...run, form, retryOf: old.runRef, journal };
}

function callbackSpec(codec: Codec, content: Content, { hash, body: { request } }: NewRun) {
  const { callbackUrl: url, metadata } = request;
  if (url === undefined) return undefined;
  const digest = sha256(canonicalJson({ hash, url, metadata })).slice(0, 20);
  return { digest, target: content.add(encodeCallback(codec, digest, { url, metadata })) };
}

export type RunSpec = ReturnType<typeof runSpec>;

export const RUN_SPEC = shaped<RunSpec>(
  "id",
  "fields",
  "request",
  "files",
  "journal",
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
    journal: run.journal?.map(({ atMs, ...entry }) =>
      content.add(`${atMs} ${encodeEntry(codec, id, entry)}`),
    ),
  };
}
