import type { PromptBody } from "./body.js";
import { asPromptBody, blocksOf } from "./body.js";
import { PromptCache } from "./cache.js";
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
import type { ReplyOptions, Script } from "./script.js";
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

  async answer(request: SimulatedRequest, responder: Responder): Promise<void> {
    const { model, max_tokens: maxTokens, stream } = request.body;
    const limiter = this.#limiter;
    const rules = rulesOf(model);
    checkMaxTokens(request.body, rules);
    const prompt = this.#measure(request.body);
    const contextTokens = this.#options.contextTokens ?? rules.contextTokens;
    if (prompt.tokens > contextTokens) {
      throw new Rejection(`prompt is too long: ${prompt.tokens} tokens > ${contextTokens} maximum`);
    }
    const cached = this.#cache.lookUp(cacheScope(request), prompt, rules.minCacheTokens);
    const admittedTokens = cached.usage.input + cached.usage.cacheWrite;
    const throttle = limiter?.admit(model, admittedTokens);
    if (throttle) {
      return responder.error(429, {
        message: `This request would exceed the simulated rate limit of ${throttle.limit} per minute`,
        retryAfterSeconds: Math.ceil(throttle.waitMs / 1000),
        headers: limiter?.headers(model),
      });
    }

    const scripted = (await stepOf(this.script, request)) ?? reply.unscripted();
    if (responder.isClosed) return;
    const step = typeof scripted === "string" ? reply.text(scripted) : scripted;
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
    const call = { model, maxTokens, binding: prompt.binding, usage: cached.usage };
    const output = compose(
      styled,
      runServerTools(request.body, step.content ?? unscriptedContent(request)),
      call,
    );
    cached.commit();
    if (output.stopReason === "pause_turn") this.#paused.set(prompt.binding, true);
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
