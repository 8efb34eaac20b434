export const OUTCOMES = ["completed", "failed", "refused", "cancelled"] as const;
export const STATES = ["queued", "claimed", "running", ...OUTCOMES] as const;

export type RunOutcome = (typeof OUTCOMES)[number];
export type RunState = (typeof STATES)[number];

export const isTerminal = (state: RunState): state is RunOutcome => OUTCOMES.some((end) => end === state);
