import type { PromptBody } from "./body.js";
import { asPromptBody, blocksOf } from "./body.js";
import type { CacheLookup } from "./cache.js";
import { PromptCache, TTL_MS } from "./cache.js";
import type { Output } from "./compose.js";
import { compose } from "./compose.js";
import { mediaOf } from "./media.js";
import { rulesOf } from "./models.js";
import type { MeasuredPrompt } from "./prefix.js";
import { measurePrompt } from "./prefix.js";
import type { SimulatedQuota } from "./quota.js";
import { RateLimiter } from "./quota.js";
import { RecentMap } from "./recent.js";
import { Rejection } from "./rejection.js";
import type { SimulatedRequest } from "./request.js";
import type { Responder } from "./responder.js";
import { checkMaxTokens, checkRules } from "./rules.js";
import type { ReplyOptions, ReplyStep, Script } from "./script.js";
import { reply, stepOf } from "./script.js";
import { openServerCalls } from "./server-rules.js";
import { runServerTools } from "./server-tools.js";
import { unscriptedContent } from "./unscripted.js";

/** `thinking`, `deltas` and `deltaMs` are the defaults for every reply. */
export interface ServiceOptions extends Pick<ReplyOptions, "thinking" | "deltas" | "deltaMs"> {
  script?: Script;
  quota?: SimulatedQuota;
  /** A longer prompt is rejected. By default the model's own window. */
  contextTokens?: number;
}

/** Caches are kept apart by workspace and model, and a change to any of these settings misses. */
const cacheScope = ({ body, headers }: SimulatedRequest) =>
  JSON.stringify([headers["anthropic-workspace-id"], body.model, body.output_config, body.thinking]);

/** What the service decides about a call, apart from HTTP. */
export class Service {
  script: Script;
  readonly #options: ServiceOptions;
  readonly #limiter: RateLimiter | undefined;
  readonly #cache = new PromptCache();
  /** Prompts answered with `pause_turn`, which may come back ending in an assistant message. */
  readonly #paused = new RecentMap<true>(10_000);

  constructor(options: ServiceOptions) {
    this.script = options.script;
    this.#options = options;
    this.#limiter = options.quota && new RateLimiter(options.quota);
  }

  countTokens(body: unknown): number {
    const prompt = asPromptBody(body);
    const linked = mediaOf(prompt.messages).find(
      ({ source }) => source.type === "url" || source.type === "file",
    );
    if (linked)
      throw new Rejection(`${linked.path}: token counting does not support ${linked.source.type} sources`);
    const own = prompt.tools?.find(({ type }) => /^(web|code|tool_search)_/.test(type ?? ""));
    if (own || prompt.mcp_servers)
      throw new Rejection(`token counting does not support ${own?.type ?? "mcp_servers"}`);
    return this.#measure(prompt).tokens;
  }

  /** Checks a call, and looks its prompt up in the cache. */
  #admit(request: SimulatedRequest, leastTtlMs?: number) {
    const rules = rulesOf(request.body.model);
    checkMaxTokens(request.body, rules);
    const prompt = this.#measure(request.body);
    const contextTokens = this.#options.contextTokens ?? rules.contextTokens;
    if (prompt.tokens > contextTokens) {
      throw new Rejection(`prompt is too long: ${prompt.tokens} tokens > ${contextTokens} maximum`);
    }
    return {
      prompt,
      cached: this.#cache.lookUp(cacheScope(request), prompt, rules.minCacheTokens, leastTtlMs),
    };
  }

  async #stepFor(request: SimulatedRequest) {
    const scripted = (await stepOf(this.script, request)) ?? reply.unscripted();
    return typeof scripted === "string" ? reply.text(scripted) : scripted;
  }

  #compose(request: SimulatedRequest, step: ReplyStep, prompt: MeasuredPrompt, cached: CacheLookup): Output {
    const { model, max_tokens: maxTokens } = request.body;
    const work = runServerTools(request.body, step.content ?? unscriptedContent(request));
    const output = compose(step, work, { model, maxTokens, binding: prompt.binding, usage: cached.usage });
    cached.commit();
    if (output.stopReason === "pause_turn") this.#paused.set(prompt.binding, true);
    return output;
  }

  /** One item of a batch. It has no stream to break, so any such fault is an error of the service's. */
  async answerItem(request: SimulatedRequest, hitsCache: boolean): Promise<Output> {
    const { body } = request;
    if (body.stream || body.speed || body.max_tokens === 0)
      throw new Rejection("stream, speed and max_tokens: 0 are not supported in a batch");
    const { prompt, cached } = this.#admit(request, hitsCache ? TTL_MS["1h"] : Infinity);
    const step = await this.#stepFor(request);
    if (step.kind === "http")
      throw new Rejection(step.message ?? "Simulated error in messages.0", step.status);
    if (step.kind !== "reply" || step.interruption) throw new Rejection("Simulated api_error", 500);
    return {
      ...this.#compose(request, { thinking: this.#options.thinking, ...step }, prompt, cached),
      isBatched: true,
    };
  }

  async answer(request: SimulatedRequest, responder: Responder): Promise<void> {
    const { model, stream } = request.body;
    const limiter = this.#limiter;
    const { prompt, cached } = this.#admit(request);
    const admittedTokens = cached.usage.input + cached.usage.cacheWrite;
    const throttle = limiter?.admit(model, admittedTokens);
    if (throttle) {
      return responder.error(429, {
        message: `This request would exceed the simulated rate limit of ${throttle.limit} per minute`,
        retryAfterSeconds: Math.ceil(throttle.waitMs / 1000),
        headers: limiter?.headers(model),
      });
    }

    const step = await this.#stepFor(request);
    if (responder.isClosed) return;
    switch (step.kind) {
      case "http":
        return responder.error(step.status, {
          ...step,
          headers: { ...limiter?.headers(model), ...step.headers },
        });
      case "html":
        return responder.html();
      case "hang-up":
        return responder.dropSocket();
      case "no-response":
        return;
      case "reply":
        break;
      default:
        throw new TypeError("A script must give a string, a reply.*(), a fault.*() or undefined");
    }

    const { thinking, deltas, deltaMs } = this.#options;
    const styled = { thinking, deltas, deltaMs, ...step };
    const output = this.#compose(request, styled, prompt, cached);
    limiter?.charge(model, {
      "input-tokens": output.usage.input + output.usage.cacheWrite - admittedTokens,
      "output-tokens": output.usage.output,
    });
    const headers = { ...limiter?.headers(model), ...step.headers };
    return stream ? responder.stream(output, styled, headers) : responder.message(output, styled, headers);
  }

  #measure(body: PromptBody): MeasuredPrompt {
    const rules = rulesOf(body.model);
    checkRules(body, rules);
    const prompt = measurePrompt(body);
    const last = body.messages.at(-1);
    const mayGoOn = () =>
      this.#paused.get(prompt.binding) ||
      openServerCalls(body.messages).length > 0 ||
      blocksOf(last?.content).some((block) => block.type.endsWith("_tool_result"));
    if (last?.role === "assistant" && !rules.prefill && !mayGoOn()) {
      throw new Rejection(
        "This model does not support assistant message prefill. The conversation must end with a user message.",
      );
    }
    return prompt;
  }
}
