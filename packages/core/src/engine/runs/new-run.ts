import type {
  AcceptedRequest,
  Block,
  DescendantCall,
  Form,
  RunleaseError,
  Setup,
  Tag,
  TimedEntry,
  ValidRequest,
} from "@runlease/contract";
import {
  CURRENT_FORM,
  canonicalJson,
  formOf,
  PRIORITIES,
  storedPool,
  withoutUndefined,
} from "@runlease/contract";
import { replay } from "../../journal/state.js";
import type { Codec } from "../../redis/codec.js";
import type { Content } from "../../redis/content.js";
import { shaped } from "../../redis/field-types.js";
import type { CreationFields, RunFields } from "../../redis/hash-fields.js";
import { isFull } from "../../redis/server-info.js";
import type { Store } from "../../redis/store.js";
import { attachmentBlock, summarizeAttachments } from "../../request/attachments.js";
import { reuseOf } from "../../request/parse-request.js";
import { requestHash, sha256 } from "../../request/request-hash.js";
import { splitShared } from "../state/shared-parts.js";
import type { StoredRequest } from "../state/stored-run.js";
import { encodeBody, encodeCallback, encodeEntry, encodeFiles } from "../state/stored-run.js";
import { encodeTag, heardTerm, termsOf, userTerms } from "../state/terms.js";
import type { RunWithJournal } from "./read-runs.js";
import { filePieces } from "./stored-files.js";
import { storedSetup } from "./stored-setup.js";

/** Where a run comes from, beyond what its request says. */
export type Origin = Pick<
  CreationFields,
  | "parent"
  | "depth"
  | "task"
  | "taskVersion"
  | "source"
  | "trace"
  | "rootAgent"
  | "capTokens"
  | "capCost"
  | "underCap"
  | "forkOf"
>;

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
  /** Beside its request's. */
  tags?: Tag[];
  /** What it has until it begins. */
  setup?: Setup;
  /** Why it may not be stored. An equal run can still answer for it. */
  refusal?: RunleaseError;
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
  const { tags } = old;
  if (isFresh)
    return { ...run, tags, body: { ...run.body, unresolvedBelow: undefined }, retryOf: old.runRef };
  const body = underOldAgent(run.body, old.body);
  const journal = old.journal.filter(({ type }) => type !== "end");
  const form = journal.find((entry) => entry.type === "start")?.form ?? formOf(old.fields.pool);
  const below =
    old.record.unresolvedCalls?.filter((call): call is DescendantCall => call.runRef !== undefined) ?? [];
  const unresolvedBelow = below.length > 0 ? below : undefined;
  return {
    ...run,
    body: { ...body, unresolvedBelow },
    form,
    tags,
    retryOf: old.runRef,
    journal,
    refusal: undefined,
  };
}

function callbackSpec(codec: Codec, content: Content, { hash, body: { request } }: NewRun) {
  const { callbackUrl: url, metadata } = request;
  if (url === undefined) return undefined;
  const digest = sha256(canonicalJson({ hash, url, metadata })).slice(0, 20);
  const target = encodeCallback(codec, digest, { url, metadata });
  return { digest, target: content.add(target), bytes: target.length };
}

function tagSpecs(codec: Codec, content: Content, { tags = [], body: { request, fork } }: NewRun) {
  if (!(tags.length > 0 || request.tags || fork)) return undefined;
  const byTerm = new Map(
    [...tags, ...Object.entries(request.tags ?? {})].map((tag) => [termsOf(codec, tag)[0], tag]),
  );
  return [
    ...Array.from(byTerm, ([term, tag]) => ({ term, content: content.add(encodeTag(codec, term, tag)) })),
    ...(fork?.heard ?? []).map((user) => ({ term: heardTerm(user), content: undefined })),
  ];
}

/** What a journal says of a fork. A retry's script takes the same from the predecessor, but for a new model. */
function journalFields({ journal, retryOf }: NewRun): Partial<RunFields> | undefined {
  if (!journal?.length) return undefined;
  const { model, models, turns, toolCalls, compactions, unresolved } = replay(journal);
  const answered = turns > 0 && models.some((each) => each !== model) ? JSON.stringify(models) : undefined;
  if (retryOf) return { model, models: answered };
  const compactedAt = journal.findLastIndex(({ type }) => type === "compaction");
  return {
    ...{ model, models: answered, turns, toolCalls, compactions, entries: journal.length },
    compactedAt: compactedAt < 0 ? undefined : compactedAt,
    doubts: unresolved.length > 0 ? 1 : undefined,
  };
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
  "setup",
  "content",
  "completions",
  "onlyIfEqual",
  "shared",
  "tags",
  "term",
);

/** What creating.lua is given. The numbers are indexes into the script's content. */
export function runSpec(codec: Codec, content: Content, id: string, run: NewRun) {
  const { request } = run.body;
  const files = run.files.length > 0 ? encodeFiles(codec, id, run.files) : undefined;
  // An older worker reads the attachments of a whole conversation, whatever the forms of its runs.
  const pieces = files && run.form > 1 && request.sessionId === undefined ? filePieces(files) : undefined;
  const journal = run.journal?.map(({ atMs, ...entry }) => `${atMs} ${encodeEntry(codec, id, entry)}`);
  const setup = run.setup && storedSetup(codec, run.setup);
  const completions = run.journal && replay(run.journal).calls.flatMap(({ completion }) => completion ?? []);
  // A conversation keeps a run's request after the run has gone, and an older worker must be able to read form 1.
  const { body, parts } =
    run.form > 1 && request.sessionId === undefined
      ? splitShared(codec, run.body)
      : { body: run.body, parts: [] };
  const fields: CreationFields = {
    hash: run.hash,
    space: request.space,
    piece: request.piece,
    pool: storedPool(request.pool ?? "default", run.form),
    priority: PRIORITIES.indexOf(request.priority ?? "normal"),
    lane: request.lane === "batch" ? "batch" : undefined,
    shares: parts.map(({ digest }) => digest).join(" ") || undefined,
    group: request.group,
    direct: request.group === undefined ? 1 : undefined,
    session: request.sessionId,
    user: request.userId === undefined ? undefined : userTerms(codec, request.userId)[0],
    deadline: request.deadline === undefined ? undefined : Date.parse(request.deadline),
    startAt: request.startAt === undefined ? undefined : Date.parse(request.startAt),
    agent: run.body.agent?.name,
    agentVersion: run.body.agent?.version,
    rootAgent: run.body.agent?.name,
    maxAttempts: request.limits?.maxAttempts,
    encrypted: codec.keyId ? 1 : undefined,
    hasFiles: files ? 1 : undefined,
    filePieces: pieces?.length,
    journalBytes: journal?.reduce((sum, line) => sum + line.length, 0),
    ...journalFields(run),
    ...run.origin,
  };
  return {
    id,
    fields,
    reuse: reuseOf(request),
    request: content.add(encodeBody(codec, id, body, run.form)),
    shared:
      parts.length > 0
        ? parts.map(({ digest, encoded }) => ({ digest, content: content.addOnce(encoded) }))
        : undefined,
    files: pieces ? content.addList(pieces) : files ? content.add(files) : undefined,
    callback: callbackSpec(codec, content, run),
    tags: tagSpecs(codec, content, run),
    retryOf: run.retryOf,
    setup: setup && { digest: setup.digest, content: content.addOnce(setup.encoded) },
    completions,
    onlyIfEqual: run.refusal && true,
    goesOn: run.journal !== undefined && run.retryOf !== undefined,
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
  for (const { request, files, journal, shared = [] } of specs)
    content.omit(request, files, journal, ...shared.map((part) => part.content));
  return true;
}

/** A run that goes on from a journal keeps the version that the journal was written under. Only limits can change. */
function underOldAgent(body: StoredRequest, old: StoredRequest): StoredRequest {
  if (!old.agent) return body;
  const { task, resultSchema, tools, model, effort, pool } = old.request;
  const { limits } = (body.agent ? body : old).request;
  const request = withoutUndefined({
    ...body.request,
    task,
    resultSchema,
    tools,
    model,
    effort,
    pool,
    limits,
  });
  return { ...body, request, agent: { ...old.agent, given: (body.agent ?? old.agent).given } };
}
