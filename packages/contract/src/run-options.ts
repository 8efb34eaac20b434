import type { JsonObject } from "./json.js";
import type { Label } from "./label.js";

export interface CompactionOptions {
  /** Compacts once the prompt is larger than this. By default, only once it would not fit the model's window. */
  atTokens?: number;
  /** How many of the newest tool results are not shed. By default 3, or fewer if that saves a summary. */
  keepToolResults?: number;
}

/** A tool that the provider runs, in the provider's own words. The two fields about labels are not sent. */
export type ServerTool = JsonObject & {
  type: string;
  name: string;
  /** The confidentiality of what it brings in. */
  label?: Label;
  /** What a run may have seen and still be offered it. By default, nothing that has a label. */
  maxConfidentiality?: Label;
};

/** What a config can set for all its runs, and an agent for its own. A request can set none of it. */
export interface RunOptions {
  compaction?: CompactionOptions | false;
  /** Asked in this order while the run's own model is overloaded, throttled for long, or not found. */
  fallbackModels?: string[];
  /** How long a throttled model is waited for before the next is asked. Default 20,000. */
  fallbackAfterMs?: number;
  /** Offered only where `tools` names them. */
  serverTools?: ServerTool[];
  /** `betas`, and further fields of each request to the provider. */
  providerOptions?: JsonObject & { betas?: string[] };
}
