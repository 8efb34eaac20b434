import type { Entry, Setup } from "@runlease/contract";
import { formOf } from "@runlease/contract";
import type { Child, ClaimedRun, CommitStep, Verdict, Write } from "../../agent/ports.js";
import type { Codec } from "../../redis/codec.js";
import { Content } from "../../redis/content.js";
import type { Shape } from "../../redis/field-types.js";
import { BOOLEAN, CONTENT_INDEX, listOf, NUMBER, optional, shaped, TEXT } from "../../redis/field-types.js";
import type { RunFields } from "../../redis/hash-fields.js";
import type { TextOrLength } from "../../redis/pieces.js";
import { wholeText } from "../../redis/pieces.js";
import { defineScript } from "../../redis/script.js";
import type { Store } from "../../redis/store.js";
import { sha256 } from "../../request/request-hash.js";
import { SETTLEMENT } from "../budgets/settlement-type.js";
import type { NewRun, RunSpec } from "../runs/new-run.js";
import { newRun, RUN_SPEC, runSpec, succeeding } from "../runs/new-run.js";
import { findRun, WHOLE_RUN } from "../runs/read-runs.js";
import { journalOf } from "../runs/snapshots.js";
import { submitterTrace } from "../runs/traceparent.js";
import {
  decodeBody,
  decodeFiles,
  decodeInbox,
  decodeSetup,
  encodeEntry,
  encodeSessionLabel,
  encodeSetup,
  encodeSummary,
} from "../state/stored-run.js";
import claimLua from "./claim.lua";
import commitLua from "./commit.lua";
import renewLua from "./renew.lua";

type ClaimReply =
  | [
      "claimed",
      fields: string,
      body: TextOrLength,
      journal: string[],
      setup: string | null,
      files: TextOrLength,
      inbox: string[],
    ]
  | ["stale" | "lost" | "isolated"];

/** A step with its content taken out. `entries` are indexes into the script's content. */
type SentStep<Each = CommitStep> = Each extends { entries: unknown }
  ? Omit<Each, "entries" | "children" | "summary"> & { entries: number[] }
  : Each;

const STEP = shaped<SentStep>(
  ...([
    "type",
    "entries",
    "toolCalls",
    "kind",
    "tools",
    "calls",
    "callId",
    "timeoutMs",
    "errorCode",
    "delayMs",
    "isFailure",
    "isRefusal",
    "resource",
    "forMs",
    "plan",
  ] as const),
  ...([
    "inputTokens",
    "slackTokens",
    "maxTokens",
    "minTokens",
    "minTokensForDay",
    "maxTotalTokens",
    "maxCost",
    "rates",
  ] as const),
);

const claim = defineScript(claimLua, {
  args: {
    id: TEXT,
    generation: NUMBER,
    token: TEXT,
    runner: TEXT,
    leaseMs: NUMBER,
    defaultAttempts: NUMBER,
    attemptCeiling: optional(NUMBER),
    acceptsIsolated: BOOLEAN,
    /** With this, an isolated run that is not accepted goes back to the queue for so long. */
    isolatedDelayMs: optional(NUMBER),
  },
  reply: shaped<ClaimReply>(),
});
const commit = defineScript(commitLua, {
  args: {
    id: TEXT,
    token: TEXT,
    epoch: optional(NUMBER),
    write: NUMBER,
    sequence: NUMBER,
    entries: shaped<number[]>(),
    consumed: NUMBER,
    hasBegun: BOOLEAN,
    madeProgress: BOOLEAN,
    fields: shaped<Pick<RunFields, keyof Write["fields"]>>(),
    settlement: optional(SETTLEMENT),
    setup: optional(shaped<{ digest: string; content: number }>("digest", "content")),
    session: optional(shaped<{ drop: string[]; label?: number }>("drop", "label")),
    step: optional(STEP),
    summary: optional(CONTENT_INDEX),
    children: listOf(RUN_SPEC),
    spare: optional(shaped<Record<string, number>>()),
    needsEmptyInbox: optional(BOOLEAN),
  },
  reply: shaped<[verdict: string, inbox: string[], mustStop: number]>(),
});
const renew = defineScript(renewLua, {
  args: {
    leases: shaped<{ id: string; lock: string; token: string; epoch?: number }[]>(
      "id",
      "lock",
      "token",
      "epoch",
    ),
    leaseMs: NUMBER,
  },
  reply: shaped<[status: "held" | "stop" | "lost", watchedMs: number][]>(),
});

/** A job that BullMQ has locked for this worker. */
export interface LockedJob {
  shard: number;
  runRef: string;
  generation: number;
  token: string;
  lockKey: string;
}

/** The content is loaded apart, so that the lease is renewed meanwhile, and a worker that lacks the key can hand it back. */
export async function claimRun(
  store: Store,
  job: LockedJob,
  terms: Omit<Shape<typeof claim.args>, "id" | "generation" | "token">,
) {
  const { shard, runRef: id, generation, token } = job;
  const reply = await store.run(shard, claim, { id, generation, token, ...terms });
  if (reply[0] !== "claimed") return reply[0];
  const [, fieldsJson, body, journal, setup, files, inbox] = reply;
  const fields: RunFields = JSON.parse(fieldsJson);
  const { codec } = store;
  const load = async (): Promise<Omit<ClaimedRun, "limits">> => ({
    runRef: id,
    form: formOf(fields.pool),
    depth: fields.depth ?? 0,
    workedMs: fields.workedMs ?? 0,
    failures: fields.failures ?? 0,
    refusals: fields.refusals ?? 0,
    journal: await journalOf(store, id, { from: 0, to: fields.entries }, journal),
    setup: decodeSetup(codec, fields.setup, setup),
    attachments: decodeFiles(codec, id, await wholeText(store, shard, `files:${id}`, files)),
    inbox: decodeInbox(codec, id, inbox),
    ...decodeBody(codec, id, (await wholeText(store, shard, `request:${id}`, body)) ?? ""),
  });
  const bytes = [body, files, fields.journalBytes].reduce<number>(
    (sum, size) => sum + (typeof size === "number" ? size : 0),
    0,
  );
  return { fields, load, bytes };
}

export async function renewLeases(store: Store, shard: number, held: LeaseWriter[], leaseMs: number) {
  const leases = held.map(({ job, fields }) => ({
    id: job.runRef,
    lock: job.lockKey,
    token: job.token,
    epoch: fields.epoch,
  }));
  return store.run(shard, renew, { leases, leaseMs });
}

const storedSetups = new WeakMap<Setup, { digest: string; encoded: string }>();

/** The key's id is in the digest, so that a run never leans on a copy made in the clear or under an older key. */
function storedSetup(codec: Codec, setup: Setup) {
  let stored = storedSetups.get(setup);
  if (!stored) {
    const digest = sha256(JSON.stringify([codec.keyId, setup])).slice(0, 32);
    stored = { digest, encoded: encodeSetup(codec, digest, setup) };
    storedSetups.set(setup, stored);
  }
  return stored;
}

/** A step that acts on what the holder knows must not pass over a message that it has not yet read. */
const needsEmptyInbox = (step: CommitStep) =>
  step.type === "call" ||
  (step.type === "park" && step.kind !== "worker" && !("resource" in step)) ||
  (step.type === "finish" && !step.errorCode);

/** The fenced writes of one claim. */
export class LeaseWriter {
  /** The journal's length. */
  sequence: number;
  private writes = 0;

  constructor(
    private readonly store: Store,
    readonly job: LockedJob,
    readonly fields: RunFields,
  ) {
    this.sequence = fields.entries ?? 0;
  }

  /** Returns the function that sends the write. Calling that again after a failure has the effect of one call. */
  async prepare(write: Write) {
    const { store, job, fields } = this;
    const { codec } = store;
    const { runRef: id, shard, token } = job;
    const { step, setup, session } = write;
    const content = new Content();
    const stepEntries = step && "entries" in step ? step.entries : [];
    const addEntry = (entry: Entry) => content.add(encodeEntry(codec, id, entry));
    const entries = write.entries.map(addEntry);
    const ownEntries = stepEntries.map(addEntry);
    const children: RunSpec[] = [];
    for (const child of step?.type === "act" ? step.children : []) {
      children.push(runSpec(codec, content, child.childRef, await this.childRun(child)));
    }
    const stored = setup && storedSetup(codec, setup);
    const name = { space: fields.space, session: fields.session ?? "" };
    const args = {
      consumed: write.consumed,
      hasBegun: write.hasBegun,
      madeProgress: write.madeProgress,
      fields: write.fields,
      settlement: write.settlement,
      spare: write.spare,
      id,
      token,
      epoch: fields.epoch,
      write: this.writes + 1,
      sequence: this.sequence,
      entries,
      setup: stored && { digest: stored.digest, content: content.add(stored.encoded) },
      session: session && {
        drop: session.drop,
        label: session.label && content.add(encodeSessionLabel(codec, name, session.label)),
      },
      step:
        step && "entries" in step
          ? Object.assign({}, step, { entries: ownEntries, children: undefined, summary: undefined })
          : step,
      summary:
        step?.type === "finish" && step.summary
          ? content.add(encodeSummary(codec, id, step.summary))
          : undefined,
      children,
      needsEmptyInbox: step && needsEmptyInbox(step),
    };
    return async () => {
      const [verdictJson, inbox, mustStop] = await store.run(shard, commit, args, content);
      const verdict: Verdict = JSON.parse(verdictJson);
      this.writes = args.write;
      this.sequence = args.sequence + write.entries.length + (verdict[0] === "ok" ? stepEntries.length : 0);
      return { verdict, mustStop: mustStop === 1, readInbox: () => decodeInbox(codec, id, inbox) };
    };
  }

  private async childRun({ request, inheritedLabel, inheritedDoubts, retryOf }: Child): Promise<NewRun> {
    const { depth = 0, trace, source } = this.fields;
    const origin = { parent: this.job.runRef, depth: depth + 1, trace: submitterTrace() ?? trace, source };
    const extra = { inheritedLabel: inheritedLabel.length > 0 ? inheritedLabel : undefined, inheritedDoubts };
    const run = { ...newRun(request, origin, extra), form: formOf(this.fields.pool) };
    const old = retryOf && (await findRun(this.store, retryOf, WHOLE_RUN));
    // Starting afresh would repeat its tools. The next attempt finds that the child is gone.
    if (retryOf && !old) throw new Error("The child to go on from has just been deleted");
    return old ? succeeding(old, run) : run;
  }
}
