import type { Gate, GatePass, GateRequest } from "@runlease/core/agent";
import { backoffMs } from "@runlease/core/driver";
import { askGate, subscribeToGates } from "@runlease/core/features";
import { pause } from "@runlease/core/logging";
import type { Store } from "@runlease/core/redis";
import { isRefusal } from "./meter.js";
import { ModelLine } from "./model-line.js";

/** Callers choose the model's name. Past this many, lines with nobody in them are forgotten. */
const MAX_LINES = 100;
const FIRST_BACKOFF_MS = 200;

export interface FleetGateOptions {
  store: Store;
  runner: string;
  /** Called while calls wait, with their time summed. */
  onWaited(model: string, seconds: number): void;
}

/** This worker's side of the gates that the fleet shares. It ends with its store. */
export class FleetGate implements Gate {
  private readonly lines = new Map<string, ModelLine>();
  /** Refusals in a row, by the signal of the run that met them. */
  private readonly refusals = new WeakMap<AbortSignal, number>();

  constructor(private readonly options: FleetGateOptions) {
    subscribeToGates(options.store, (model) => {
      if (model !== null) this.lines.get(model)?.wake();
      else for (const line of this.lines.values()) line.wake();
    });
  }

  async enter(request: GateRequest, signal: AbortSignal): Promise<GatePass | undefined> {
    const refusals = this.refusals.get(signal) ?? 0;
    if (refusals > 0) await this.backOff(request.model, refusals, signal);
    const pass = signal.aborted ? undefined : await this.lineOf(request.model).enter(request, signal);
    return (
      pass && {
        onQuota: pass.onQuota,
        leave: (outcome) => {
          if (isRefusal(outcome)) this.refusals.set(signal, refusals + 1);
          else this.refusals.delete(signal);
          pass.leave(outcome);
        },
      }
    );
  }

  /** A request that is refused every time must not keep pausing the calls that would pass. */
  private async backOff(model: string, refusals: number, signal: AbortSignal) {
    const startMs = performance.now();
    await pause(backoffMs(FIRST_BACKOFF_MS, refusals - 1), signal);
    this.options.onWaited(model, (performance.now() - startMs) / 1000);
  }

  private lineOf(model: string): ModelLine {
    const known = this.lines.get(model);
    if (known) return known;
    for (const [name, line] of this.lines) {
      if (this.lines.size < MAX_LINES) break;
      if (line.isIdle) this.lines.delete(name);
    }
    const { store, runner, onWaited } = this.options;
    const line = new ModelLine({
      ask: (question) =>
        askGate(store, { ...question, model, runner }).catch(store.troubles.reporter("gate")),
      isClosed: () => store.isClosed,
      onWaited: (seconds) => onWaited(model, seconds),
    });
    this.lines.set(model, line);
    return line;
  }
}
