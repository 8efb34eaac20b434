import type { RunOptions, ServerTool } from "@runlease/contract";
import { anyJson, labelSchema, withoutUndefined } from "@runlease/contract";
import { z } from "zod";
import { durationMs, fields, nonBlank } from "./fields.js";

const OWNED = "runlease sets this itself";
const UNJOURNALLED = "it would spend or act outside the journal";

/** Fields of the provider's request that `providerOptions` may not have, each with the reason. */
const REFUSED_FIELDS = new Map([
  ...["messages", "stream", "cache_control", "container"].map((name) => [name, OWNED] as const),
  ["model", `${OWNED}; use model`],
  ["system", `${OWNED}; use system`],
  ["tools", `${OWNED}; use tools or serverTools`],
  ["max_tokens", `${OWNED}; use limits.maxOutputTokens`],
  ["output_config", `${OWNED}; use effort and resultSchema`],
  ["output_format", `${OWNED}; use resultSchema`],
  ["workspace_id", `${OWNED}; use ANTHROPIC_WORKSPACE_ID`],
  ["mcp_servers", `${UNJOURNALLED}; use mcpServers`],
  ["fallbacks", `${UNJOURNALLED}; use fallbackModels`],
  ["fallback_credit_token", `${UNJOURNALLED}; use fallbackModels`],
  ["context_management", `${UNJOURNALLED}; use compaction`],
  ["compaction", `${UNJOURNALLED}; use compaction, beside providerOptions`],
  ["thread", "the provider would hold history that the journal lacks"],
  ["resumption", "the provider would hold history that the journal lacks"],
]);

function refusalOf(name: string, value: unknown): string | undefined {
  if (name === "speed" && value !== "standard")
    return "runlease has no prices for it, so no budget could be kept";
  if (name === "tool_choice" && Object(value).type !== "auto")
    return 'it would apply to every turn, so only { type: "auto" } lets a run both call tools and end';
  return REFUSED_FIELDS.get(name);
}

const providerOptionsSchema = z
  .object(
    { betas: z.array(z.string().regex(/^[\w.-]+$/, "must be one beta's name")).optional() },
    "must be an object",
  )
  .catchall(anyJson.optional())
  .superRefine((options, context) => {
    for (const [name, value] of Object.entries(options)) {
      const why = value !== undefined && refusalOf(name, value);
      if (why) context.addIssue({ code: "custom", path: [name], message: `is refused: ${why}` });
    }
  })
  .transform((options) => withoutUndefined(options) as NonNullable<RunOptions["providerOptions"]>);

/** The provider defines these, and leaves it to the caller to run them. */
const RUN_BY_CALLER = /^(custom|mcp_toolset|(memory|bash|text_editor|computer)(_.*)?)$/;

const serverToolSchema = z
  .object({
    type: z
      .string("must be the provider's name for it, such as web_search_20260318")
      .refine(
        (type) => !RUN_BY_CALLER.test(type),
        "the provider does not run this kind; write it as one of tools, or use mcpServers",
      ),
    name: z.string("must be the provider's name for it, such as web_search").regex(/^[\w-]{1,64}$/),
    max_uses: z.int().min(1).nullish(),
    cache_control: z.undefined(`is refused: ${OWNED}`).optional(),
    label: labelSchema.optional(),
    maxConfidentiality: labelSchema.optional(),
  })
  .catchall(anyJson.optional())
  .transform((tool) => withoutUndefined(tool) as ServerTool);

const compactionSchema = fields({
  atTokens: z.int("must be a whole number of tokens").min(1).optional(),
  keepToolResults: z.int("must be a whole number").min(0).optional(),
});

/** The same in a config and in an agent. */
export const runOptionFields = {
  // A union's own message would not say which field is wrong.
  compaction: z
    .unknown()
    .transform((given, context) => {
      if (given === false) return given;
      const { data, error } = compactionSchema.safeParse(given);
      for (const { path, message } of error?.issues ?? [])
        context.addIssue({ code: "custom", path, message });
      return data;
    })
    .optional(),
  fallbackModels: z.array(nonBlank, "must be a list of models").max(10).optional(),
  fallbackAfterMs: durationMs.or(z.literal(0)).optional(),
  serverTools: z
    .array(serverToolSchema, "must be a list of the provider's tool definitions")
    .max(20)
    .optional(),
  providerOptions: providerOptionsSchema.optional(),
};

/** Those that are set, and no other field. */
export const optionsOf = ({
  compaction,
  fallbackModels,
  fallbackAfterMs,
  serverTools,
  providerOptions,
}: RunOptions): RunOptions =>
  withoutUndefined({ compaction, fallbackModels, fallbackAfterMs, serverTools, providerOptions });

export const serverToolNames = ({ serverTools = [] }: RunOptions) => serverTools.map(({ name }) => name);

export function* serverToolConflicts(
  options: RunOptions,
  isTaken: (name: string) => boolean,
  field = "serverTools",
) {
  const names = serverToolNames(options);
  for (const [at, name] of names.entries()) {
    if (names.indexOf(name) < at || isTaken(name))
      yield `${field}: "${name}" is also the name of another tool; remove one`;
  }
}
