import type Anthropic from "@anthropic-ai/sdk";
import type { ModelFault, ModelOutcome } from "@runlease/core/agent";
import { Accumulator } from "./accumulator.js";
import type { Cause } from "./faults.js";
import { cause, itemCause } from "./faults.js";

export type RemoteBatch = Anthropic.Messages.MessageBatch;
type Result = Anthropic.Messages.MessageBatchIndividualResponse;

/** What is used of an SDK client. Its helper for results is not, since that follows `results_url` to any host. */
export type RawClient = Pick<Anthropic, "get" | "post" | "delete">;

const PATH = "/v1/messages/batches";
const PAGE = 1000;
export const UPLOAD_MS = 600_000;

export const unbilled = (found: Cause): ModelFault => ({
  kind: "fault",
  ...found,
  mayBeBilled: false,
  simulated: false,
});

function outcomeOf({ result }: Result, simulated: boolean): ModelOutcome {
  if (result.type === "errored") return unbilled(itemCause(result.error));
  if (result.type !== "succeeded") {
    const what = result.type === "expired" ? "expired" : "was cancelled";
    return unbilled(
      cause(
        "unsent",
        "batch_unfinished",
        `Its batch ${what} before this turn was answered, so it is sent again.`,
      ),
    );
  }
  const accumulator = new Accumulator({ maxTokens: Infinity });
  const read = accumulator.addMessage(result.message) ?? accumulator.result(simulated);
  const surcharge = accumulator.isUsOnly ? "us-only" : undefined;
  if ("kind" in read) return { ...read, surcharge };
  return { kind: "fault", ...read, mayBeBilled: true, counts: accumulator.counts, surcharge, simulated };
}

/** A line that cannot be read must not hold up those after it. Its request then counts as one with no result. */
function readLine(line: string, simulated: boolean) {
  try {
    const result: Result = JSON.parse(line);
    return { id: result.custom_id, outcome: outcomeOf(result, simulated) };
  } catch {
    return undefined;
  }
}

/** JSON text can hold characters at which Node's own line reader would split. */
async function* linesOf(body: ReadableStream<Uint8Array>) {
  let rest = "";
  for await (const text of body.pipeThrough(new TextDecoderStream())) {
    const lines = text.split("\n");
    lines[0] = rest + lines[0];
    rest = lines.pop() ?? "";
    yield* lines;
  }
  yield rest;
}

/** The provider's Message Batches. It throws the SDK's errors, and never retries: creating one twice would bill twice. */
export class BatchApi {
  constructor(
    private readonly client: () => RawClient,
    private readonly timeoutMs: number,
    readonly withoutKey: (message: string) => string,
  ) {}

  create(requests: { custom_id: string; params: object }[], betas: string | undefined, signal: AbortSignal) {
    const headers = betas ? { "anthropic-beta": betas } : undefined;
    return this.client().post<RemoteBatch>(PATH, {
      ...this.#options(signal),
      body: { requests },
      headers,
      timeout: UPLOAD_MS,
    });
  }

  retrieve(id: string, signal: AbortSignal) {
    return this.client().get<RemoteBatch>(this.#path(id), this.#options(signal));
  }

  cancel(id: string, signal: AbortSignal) {
    return this.client().post(`${this.#path(id)}/cancel`, this.#options(signal));
  }

  delete(id: string, signal: AbortSignal) {
    return this.client().delete(this.#path(id), this.#options(signal));
  }

  /** The workspace's batches, newest first, back to this time. */
  async *since(sinceMs: number, signal: AbortSignal): AsyncGenerator<RemoteBatch> {
    for (let after: string | undefined; ; ) {
      const query = { limit: PAGE, after_id: after };
      const page = await this.client().get<{ data: RemoteBatch[]; has_more: boolean }>(PATH, {
        ...this.#options(signal),
        query,
      });
      const recent = page.data.filter(({ created_at: at }) => Date.parse(at) >= sinceMs);
      yield* recent;
      after = page.data.at(-1)?.id;
      if (!page.has_more || !after || recent.length < page.data.length) return;
    }
  }

  /** In any order, as they arrive. */
  async *results(id: string, signal: AbortSignal): AsyncGenerator<{ id: string; outcome: ModelOutcome }> {
    const response = await this.client()
      .get(`${this.#path(id)}/results`, { ...this.#options(signal), stream: true })
      .asResponse();
    const simulated = response.headers.get("runlease-simulated") === "true";
    for await (const line of response.body ? linesOf(response.body) : []) {
      const result = readLine(line, simulated);
      if (result) yield result;
    }
  }

  #path(id: string) {
    return `${PATH}/${encodeURIComponent(id)}`;
  }

  #options(signal: AbortSignal) {
    return { signal, maxRetries: 0, timeout: this.timeoutMs };
  }
}
