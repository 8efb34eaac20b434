import { effectiveLimits, formOf, PRIORITIES } from "@runlease/contract";
import type { AgentHost, CommitStep, Exit } from "@runlease/core/agent";
import { drive, emptyWrite, exitOf, waitingStep } from "@runlease/core/driver";
import type { LockedJob } from "@runlease/core/engine";
import { claimRun, LeaseWriter } from "@runlease/core/engine";
import type { Logger } from "@runlease/core/logging";
import { loggable } from "@runlease/core/logging";
import type { Store } from "@runlease/core/redis";
import { TooLargeError, UnreadableError } from "@runlease/core/redis";
import type { CheckedConfig } from "./config/config.js";
import { deadlineFor, LeaseLostError, outlastOutage, RunLease } from "./lease/lease.js";
import type { Leases } from "./lease/leases.js";
import { withLiveText } from "./lease/live-text.js";
import { RunLookups } from "./lookups.js";
import type { WorkerMetrics } from "./metrics.js";
import { isLarge, LargeRuns } from "./queue/large-runs.js";
import { traceClaim } from "./tracing.js";

/** How long a job stays away when it needs another worker, or this one at another time. */
const ISOLATED_DELAY_MS = 500;
const UNREADABLE_DELAY_MS = 5000;

const LOST: Exit = { kind: "lost" };

export interface ProcessorParts {
  store: Store;
  runner: string;
  leaseMs: number;
  config: CheckedConfig;
  leases: Leases;
  host: AgentHost;
  metrics: WorkerMetrics;
  log: Logger;
  /** A run of the batch lane has parked, so the shard may have a new batch. */
  onBatchRun(shard: number): void;
}

type Isolation = { acceptsIsolated: boolean; isolatedDelayMs?: number };
type Claimed = Extract<Awaited<ReturnType<typeof claimRun>>, object>;

/** For a run that the driver has not got, or has thrown on. */
const letGo = async (lease: RunLease, step: CommitStep): Promise<Exit> =>
  exitOf((await lease.commit({ ...emptyWrite(), step })).verdict) ?? LOST;

/** Turns a locked job into a claimed run, and drives it. */
export class Processor {
  /** A run that lost its lease twice in a row may be what kills workers, so only one is held at a time. */
  private isolatedJob: LockedJob | undefined;

  private readonly large = new LargeRuns();

  private readonly lookups: RunLookups;

  constructor(private readonly parts: ProcessorParts) {
    this.lookups = new RunLookups(parts.store);
  }

  /** Never rejects. After a fault of our own the lock runs out, which the run counts as a lost lease. */
  readonly process = async (job: LockedJob): Promise<Exit> => {
    const { store, log, metrics } = this.parts;
    const { runRef } = job;
    const exit = await this.claimAndDrive(job, { acceptsIsolated: false }).catch((error) => {
      if (error instanceof LeaseLostError) return LOST;
      store.troubles.count("run");
      log.error({ runRef, error: loggable(error) }, "run abandoned");
      return LOST;
    });
    if (exit.kind === "lost") {
      metrics.lostLeases.inc();
      log.warn({ runRef }, "lease lost");
    }
    return exit;
  };

  private async claimAndDrive(job: LockedJob, isolation: Isolation): Promise<Exit> {
    const { leases, log } = this.parts;
    const { claimed, lease } = await leases.acquire(job.runRef, () => this.claim(job, isolation));
    if (claimed === "isolated") return this.claimIsolated(job);
    if (!lease || typeof claimed === "string") return claimed === "lost" ? LOST : { kind: "ended" };
    // Two outages in a row isolate every run in flight. Ending the isolation early keeps those from running one by one.
    if (isolation.acceptsIsolated) lease.onProgress = () => this.endIsolation(job);
    try {
      const exit = await this.drive(claimed, lease);
      if (exit.kind === "parked" && claimed.fields.lane) this.parts.onBatchRun(job.shard);
      if (exit.kind !== "lost")
        log.info({ runRef: job.runRef, attempt: claimed.fields.attempts }, `run ${exit.kind}`);
      return exit;
    } catch (error) {
      if (error instanceof UnreadableError) return await this.handBackUnreadable(lease, error);
      if (error instanceof TooLargeError) return await this.failTooLarge(lease, error);
      lease.lose();
      throw error;
    } finally {
      leases.release(lease);
    }
  }

  private async claimIsolated(job: LockedJob): Promise<Exit> {
    if (this.isolatedJob)
      return this.claimAndDrive(job, { acceptsIsolated: false, isolatedDelayMs: ISOLATED_DELAY_MS });
    this.isolatedJob = job;
    return this.claimAndDrive(job, { acceptsIsolated: true }).finally(() => this.endIsolation(job));
  }

  private endIsolation(job: LockedJob) {
    if (this.isolatedJob === job) this.isolatedJob = undefined;
  }

  private async claim(job: LockedJob, isolation: Isolation) {
    const { store, runner, leaseMs, config } = this.parts;
    const defaultAttempts = effectiveLimits({}, config.limits, config.maxLimits).maxAttempts;
    const terms = {
      runner,
      leaseMs,
      defaultAttempts,
      attemptCeiling: config.maxLimits.maxAttempts,
      ...isolation,
    };
    const lockEndsMs = performance.now() + leaseMs;
    let askedAtMs = 0;
    const attempt = () => {
      askedAtMs = performance.now();
      return claimRun(store, job, terms);
    };
    const claimed = await outlastOutage(attempt, () => performance.now() < lockEndsMs && !store.isClosed);
    if (typeof claimed === "string") return { claimed, lease: undefined };
    const lease = new RunLease(new LeaseWriter(store, job, claimed.fields), deadlineFor(askedAtMs, leaseMs));
    const { watchedUntil = 0, since } = claimed.fields;
    if (watchedUntil > since) lease.watchedUntilMs = askedAtMs + watchedUntil - since;
    return { claimed, lease };
  }

  /** Undefined if the run is large, and others are being fetched. */
  private async load({ load, bytes }: Claimed, lease: RunLease) {
    if (!isLarge(bytes)) return lease.patiently(load);
    const stored = await this.large.load(() => lease.patiently(load), lease.windDown);
    if (stored) await lease.commit({ ...emptyWrite(), spare: { [this.large.share.name]: 1 } });
    return stored;
  }

  private async drive(claimed: Claimed, lease: RunLease): Promise<Exit> {
    const { fields } = claimed;
    const { store, config, host, metrics, log } = this.parts;
    const { runRef } = lease.writer.job;
    metrics.queueWait.observe({ priority: PRIORITIES[fields.priority] }, (fields.queuedMs ?? 0) / 1000);
    log.debug({ runRef, attempt: fields.attempts }, "run claimed");
    const stored = await this.load(claimed, lease);
    if (!stored)
      return letGo(
        lease,
        waitingStep(formOf(fields.pool), { kind: "capacity", resource: this.large.share.name, forMs: 0 }),
      );
    // An agent's caps and a parent's are not this worker's to loosen.
    const defaults =
      stored.agent || stored.depth > 0 ? { ...config.limits, allowOvershoot: undefined } : config.limits;
    const run = { limits: effectiveLimits(stored.request, defaults, config.maxLimits), ...stored };
    const live = { ...host, model: withLiveText(host.model, store, lease) };
    return traceClaim({ store, run, fields, host: live }, (traced) =>
      drive(run, lease, this.lookups.of(lease), traced),
    );
  }

  /** A missing key or an older release is this worker's fault, so the run loses nothing by it. */
  private async handBackUnreadable(lease: RunLease, error: UnreadableError): Promise<Exit> {
    this.parts.log.error({ runRef: lease.writer.job.runRef, error: loggable(error) }, "run handed back");
    return letGo(lease, { type: "release", kind: "worker", delayMs: UNREADABLE_DELAY_MS });
  }

  /** Another attempt would meet the same limit, so the run ends, and is told it. */
  private async failTooLarge(lease: RunLease, { message }: TooLargeError): Promise<Exit> {
    const end = { type: "end", error: `The run's last step could not be stored. ${message}` } as const;
    return letGo(lease, { type: "finish", errorCode: "LIMIT_REACHED", entries: [end] });
  }
}
