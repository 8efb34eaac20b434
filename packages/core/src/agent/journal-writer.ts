import type { Entry } from "@runlease/contract";
import type { AgentState } from "../journal/agent-state.js";
import { emptyState } from "../journal/agent-state.js";
import { apply, replay } from "../journal/state.js";
import { isPaused } from "../journal/turns.js";
import type { ClaimedRun, CommitStep, InboxItem, Lease, Verdict, Write } from "./ports.js";
import type { WorkClock } from "./work-clock.js";

export const emptyWrite = (): Write => ({
  entries: [],
  consumed: 0,
  hasBegun: false,
  madeProgress: false,
  fields: {},
});

/**
 * Holds a run's state and sends its entries. An entry rides with the next step if that follows at once, which
 * makes a turn two writes. Otherwise it goes by itself, before the event loop next waits.
 */
export class JournalWriter {
  state: AgentState;
  /** Failed attempts since the run last made progress. */
  failures: number;
  refusals: number;
  /** Faults, compactions and inbox items journalled in this claim. */
  events = 0;
  /** Decoded late, so that an item under a key that this worker lacks holds up no write. */
  private readInbox: () => InboxItem[];
  /** Of the journal, with what is not yet sent. */
  length: number;
  private unsent = emptyWrite();
  /** Inbox items that are journalled here and that Redis may still list. */
  private untrimmed = 0;
  private flusher: NodeJS.Immediate | undefined;
  private last: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly run: ClaimedRun,
    private readonly lease: Lease,
    private readonly clock: WorkClock,
  ) {
    this.state = replay(run.journal);
    this.failures = run.failures;
    this.refusals = run.refusals;
    this.readInbox = () => run.inbox;
    this.length = (run.journalFrom ?? 0) + run.journal.length;
  }

  get nextInboxItem(): InboxItem | undefined {
    return this.readInbox()[this.untrimmed];
  }

  append(entry: Entry, extra?: Pick<Write, "settlement" | "setup" | "session">) {
    const { state: before, unsent } = this;
    // A worker needs nothing from before a compaction. Letting go of it keeps a long run's memory flat.
    this.state = apply(entry.type === "compaction" ? emptyState : before, entry);
    Object.assign(unsent, extra).entries.push(entry);
    if (entry.type === "start") unsent.fields.model = entry.model;
    if (entry.type === "turn") unsent.fields.turns = this.state.turns;
    // Records read the journal from here, and an answer may have begun in a paused turn.
    if (entry.type === "turn" && !isPaused(before)) unsent.fields.turnAt = this.length;
    if (entry.type === "compaction")
      Object.assign(unsent.fields, { compactedAt: this.length, compactions: this.state.compactions });
    const { models, model } = this.state;
    if (models !== before.models && models.some((each) => each !== model))
      unsent.fields.models = JSON.stringify(models);
    const isSummary = entry.type === "compaction" && entry.kind === "summary";
    if (entry.type === "turn" || isSummary || (entry.type === "result" && !entry.notice)) {
      unsent.madeProgress = true;
      this.failures = 0;
      this.refusals = 0;
    }
    if (this.state.toolCalls !== before.toolCalls) unsent.fields.toolCalls = this.state.toolCalls;
    if (this.state.unresolved.length > 0) unsent.fields.doubts = 1;
    if (this.run.request.sessionId !== undefined && this.state.label !== before.label) {
      unsent.session = { drop: [], ...unsent.session, label: this.state.label };
    }
    if (entry.type === "result" || entry.type === "decision") this.closeIfAnswered(before, entry.callId);
    if (entry.type === "fault" || entry.type === "compaction") this.events++;
    this.length++;
    this.flushSoon();
  }

  /** Journals `nextInboxItem` as this entry. An item that only woke the run has none. */
  consume(entry: Entry | undefined) {
    this.untrimmed++;
    this.events++;
    this.unsent.consumed++;
    if (entry) this.append(entry);
  }

  /** Settles a call that leaves no entry. */
  settle(settlement: Write["settlement"]) {
    this.unsent.settlement = settlement;
    this.flushSoon();
  }

  /** With the next write, wakes so many of the runs that wait for `resource`. */
  offer(resource: string, count = 1) {
    if (count === 0) return;
    this.unsent.spare ??= {};
    this.unsent.spare[resource] = (this.unsent.spare[resource] ?? 0) + count;
  }

  /** Stops a deferred call's token from working, unless its outcome has come. */
  withdraw(digest: string): Promise<Verdict> {
    this.unsent.withdraws = [digest];
    return this.commit();
  }

  /** Takes these exchanges out of the run's conversation. */
  dropExchanges(ids: string[]): Promise<Verdict> {
    this.unsent.session = { ...this.unsent.session, drop: [...(this.unsent.session?.drop ?? []), ...ids] };
    return this.commit();
  }

  /** Sends what is unsent, and then takes the step. Nothing may be appended until the step is answered. */
  async commit(step?: CommitStep): Promise<Verdict> {
    clearImmediate(this.flusher);
    this.flusher = undefined;
    const write = this.unsent;
    this.unsent = emptyWrite();
    write.hasBegun = this.state.model !== undefined;
    write.step = step;
    write.fields.workedMs = this.clock.workedMs;
    const sent = this.last.then(async () => {
      const { verdict, readInbox } = await this.lease.commit(write);
      this.untrimmed -= write.consumed;
      this.readInbox = readInbox;
      return verdict;
    });
    this.last = sent;
    const verdict = await sent;
    if (step?.type === "act" && verdict[0] === "ok") {
      this.state = step.entries.reduce(apply, this.state);
      this.length += step.entries.length;
    }
    return verdict;
  }

  /** A deferred call's token stops working with the write that gives the call its result. */
  private closeIfAnswered(before: AgentState, callId: string) {
    const openIn = ({ calls }: AgentState) => calls.find((call) => call.callId === callId && !call.result);
    const completion = openIn(before)?.completion;
    if (completion && !openIn(this.state)) this.unsent.closes = [...(this.unsent.closes ?? []), completion];
  }

  private flushSoon() {
    // A failure here also fails every later write, and is reported by that.
    this.flusher ??= setImmediate(() => this.commit().catch(() => this.lease.abort()));
  }
}
