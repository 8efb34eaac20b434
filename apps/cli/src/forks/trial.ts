import { setTimeout as sleep } from "node:timers/promises";
import { route } from "@runlease/client";
import type { Approval, ForkOptions, RunPage, RunRecord } from "@runlease/contract";
import { counted, RunleaseError } from "@runlease/contract";
import pLimit from "p-limit";
import { Progress } from "../bulk/progress.js";
import type { CliContext, JsonFlag } from "../command.js";
import { Patience, sparingly } from "../patience.js";
import { callText, SIMULATED_NOTE } from "../run-text.js";
import type { Comparison } from "./comparison.js";
import { compare, comparisonTable, digestOf, totalsText } from "./comparison.js";

export interface TrialFlags extends JsonFlag {
  group?: string;
  into?: string;
  space?: string;
  state?: RunRecord["outcome"];
  maxCostUsd?: number;
}

type How = Parameters<ReturnType<CliContext["api"]>["call"]>[1];

const RUNS_ON_A_PAGE = 200;
const AT_ONCE = 8;
const LOOK_EVERY_MS = 500;
/** Forks run roughly in order, so a look ends after finding this many at work. */
const AT_WORK_ENOUGH = 32;
/** These are about one run. Any other failure would be the same for the rest. */
const OWN_FAILURES = ["INVALID_INPUT", "REFUSED", "NOT_FOUND", "TOO_LARGE"];

/** Forks some runs, and compares each fork with its original once it has ended or needs a person. */
class Trial {
  readonly rows: Comparison[] = [];
  isSimulated = false;
  /** The rows of the forks that are still at work. */
  readonly #open = new Map<string, Comparison>();
  readonly #roots = new Map<string, string>();
  readonly #limit = pLimit(AT_ONCE);
  readonly #patience: Patience;

  constructor(
    private readonly cli: CliContext,
    private readonly progress: Progress,
    private readonly flags: TrialFlags,
  ) {
    this.#patience = new Patience(
      cli.api(),
      sparingly((text) => this.note(text)),
    );
  }

  note(text: string) {
    this.progress.clear();
    this.cli.output.note(text);
  }

  call<Answer>(to: string, how?: How) {
    return this.#patience.call(() => this.cli.api().call<Answer>(to, how));
  }

  record(runRef: string) {
    return this.call<RunRecord>(route`GET /v1/runs/${runRef}`);
  }

  async *pages<Page extends { nextCursor?: string }>(to: string, query: object) {
    let cursor: string | undefined;
    do {
      const page: Page = await this.call(to, { query: { ...query, cursor, limit: RUNS_ON_A_PAGE } });
      yield page;
      cursor = page.nextCursor;
    } while (cursor);
  }

  async fork(originals: RunRecord[], body: ForkOptions) {
    await this.#limit.map(originals, async (original) => {
      const row: Comparison = { verdict: "not forked", original: original.runRef };
      this.rows.push(row);
      try {
        const fork = await this.call<RunRecord>(route`POST /v1/runs/${original.runRef}/fork`, { body });
        this.#open.set(fork.runRef, row);
      } catch (error) {
        const isOwn = error instanceof RunleaseError && OWN_FAILURES.includes(error.code);
        if (!isOwn || this.flags.group === undefined) throw error;
        row.difference = error.message;
        await this.#print(row, { original });
      }
      this.progress.update(0, `${counted(this.rows.length, "run")} forked`);
    });
  }

  async settle(space: string) {
    for (; this.#open.size > 0; await sleep(this.#open.size > 0 ? LOOK_EVERY_MS : 0)) {
      const asking = await this.#askingPeople(space);
      let atWork = 0;
      await this.#limit.map([...this.#open], async ([runRef, row]) => {
        if (atWork >= AT_WORK_ENOUGH) return;
        const fork = await this.record(runRef);
        const isAtCap = fork.waitingFor?.kind === "budget";
        const waitsFor = fork.outcome
          ? undefined
          : (asking.get(runRef) ?? (isAtCap ? "room in a budget" : undefined));
        if (!fork.outcome && !waitsFor) return void atWork++;
        const original = await this.record(row.original);
        this.#open.delete(runRef);
        this.isSimulated ||= Boolean(fork.simulated);
        await this.#print(Object.assign(row, compare(original, fork, waitsFor)), { original, fork });
        const done = this.rows.length - this.#open.size;
        this.progress.update(done / this.rows.length, `${done} of ${this.rows.length} compared`);
      });
    }
  }

  /** The call that each tree of the space waits to have decided, by its root. */
  async #askingPeople(space: string) {
    const asking = new Map<string, string>();
    for await (const page of this.pages<{ approvals: Approval[]; nextCursor?: string }>("GET /v1/approvals", {
      space,
    }))
      for (const call of page.approvals)
        asking.set(await this.#rootOf(call.runRef), `${call.kind}: ${callText(call)}`);
    return asking;
  }

  async #rootOf(runRef: string): Promise<string> {
    if (this.#open.has(runRef)) return runRef;
    const known = this.#roots.get(runRef);
    if (known) return known;
    // Another's run can be erased meanwhile.
    const parent = (await this.record(runRef).catch(() => undefined))?.parentRef;
    const root = parent ? await this.#rootOf(parent) : runRef;
    this.#roots.set(runRef, root);
    return root;
  }

  async #print({ verdict, difference }: Comparison, records: { original: RunRecord; fork?: RunRecord }) {
    if (!this.flags.json) return;
    this.progress.clear();
    await this.cli.output.print(JSON.stringify({ verdict, difference, ...records }));
  }
}

async function forkGroup(
  trial: Trial,
  options: ForkOptions,
  { group, space, state, maxCostUsd }: TrialFlags,
) {
  let live = 0;
  let isCapped = maxCostUsd === undefined;
  for await (const { runs } of trial.pages<RunPage>("GET /v1/runs", { group, space, state })) {
    live += runs.filter(({ outcome }) => !outcome).length;
    const originals = runs.filter(({ outcome, retriedAs }) => outcome && !retriedAs);
    if (!isCapped && originals.length > 0) {
      await trial.call(route`PUT /v1/groups/${options.group ?? ""}`, {
        query: { space },
        body: { maxCostUsd },
      });
      isCapped = true;
    }
    await trial.fork(originals, options);
  }
  if (live > 0) trial.note(`Left out ${counted(live, "run")} that had not ended.`);
  if (trial.rows.length > 0) trial.note(`The forks' group is ${options.group}. After Ctrl-C they go on.`);
}

export async function runTrial(
  cli: CliContext,
  runRef: string | undefined,
  asked: ForkOptions,
  flags: TrialFlags,
) {
  // Named after the changes, so that the same command finds the same forks.
  const named =
    flags.group && `${[...flags.group].slice(0, 90).join("")}-fork-${digestOf(asked).slice(0, 8)}`;
  const options = { ...asked, group: asked.group ?? named };
  if (flags.group !== undefined && flags.group === options.group)
    throw new RunleaseError("INVALID_INPUT", "--into must name another group than --group.");
  const progress = new Progress(cli, options.group);
  const trial = new Trial(cli, progress, flags);
  try {
    const original = runRef === undefined ? undefined : await trial.record(runRef);
    const space = original?.space ?? flags.space ?? "default";
    progress.addSpace(space);
    await (original ? trial.fork([original], options) : forkGroup(trial, options, flags));
    await trial.settle(space);
  } finally {
    progress.stop();
  }
  const { rows } = trial;
  if (!flags.json) await cli.output.print(comparisonTable(rows));
  if (rows.length > 0) cli.output.note(totalsText(rows));
  if (rows.some(({ verdict }) => verdict === "waiting"))
    cli.output.note(
      'Some forks wait: see "runlease approvals", or raise the cap. The same command then goes on.',
    );
  if (trial.isSimulated) cli.output.note(SIMULATED_NOTE);
  if (rows.length === 0 || rows.some(({ verdict }) => verdict === "waiting" || verdict === "not forked"))
    cli.setExitStatus(1);
}
