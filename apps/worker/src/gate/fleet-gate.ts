import type { Gate, GatePass, GateRequest, TurnedAway } from "@runlease/core/agent";
import { askGate, subscribeToGates } from "@runlease/core/features";
import type { Store } from "@runlease/core/redis";
import { ModelLine } from "./model-line.js";

/** Callers choose the model's name. Past this many, lines with nobody in them are forgotten. */
const MAX_LINES = 100;
/** Each call that passes wakes up to this many parked runs, so they come back as fast as the gate opens. */
const MOST_WOKEN = 2;

export interface FleetGateOptions {
  store: Store;
  runner: string;
  /** How many slots may wait for quota, over all models. The others stay free for runs that can go on. */
  mostHeld: number;
  /** Called while calls wait, with their time summed. */
  onWaited(model: string, seconds: number): void;
}

/** This worker's side of the gates that the fleet shares. It ends with its store. */
export class FleetGate implements Gate {
  private readonly lines = new Map<string, ModelLine>();

  constructor(private readonly options: FleetGateOptions) {
    subscribeToGates(options.store, (model) => {
      if (model !== null) this.lines.get(model)?.wake();
      else for (const line of this.lines.values()) line.wake();
    });
  }

  async enter(request: GateRequest, signal: AbortSignal): Promise<GatePass | TurnedAway | undefined> {
    const pass = signal.aborted ? undefined : await this.lineOf(request.model).enter(request, signal);
    if (pass && "leave" in pass)
      pass.spare = Math.max(0, Math.min(MOST_WOKEN, this.options.mostHeld - this.held()));
    return pass;
  }

  private held(): number {
    let held = 0;
    for (const line of this.lines.values()) held += line.held;
    return held;
  }

  private freeSlots() {
    for (let over = this.held() - this.options.mostHeld; over > 0; over--) {
      [...this.lines.values()]
        .reduce((longest, line) => (line.held > longest.held ? line : longest))
        .turnAwayLast();
    }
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
      onHolding: () => this.freeSlots(),
      onWaited: (seconds) => onWaited(model, seconds),
    });
    this.lines.set(model, line);
    return line;
  }
}
