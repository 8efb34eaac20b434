import type { Json } from "./json.js";
import type { RunErrorCode, WaitingFor } from "./record.js";
import type { RunState } from "./states.js";

/** The body of a callback. */
export interface CallbackEvent {
  type: "run.finished" | "run.waiting";
  /** When the run finished or began to wait, and not when this was sent. */
  timestamp: string;
  data: {
    runRef: string;
    /** The run that has the callback, when it is one of its sub-agents that waits. */
    rootRef?: string;
    space: string;
    state: RunState;
    errorCode?: RunErrorCode;
    waitingFor?: WaitingFor;
    metadata?: Json;
  };
}
