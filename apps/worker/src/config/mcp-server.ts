import { z } from "zod";
import { fields } from "./fields.js";
import { policyFields } from "./tool.js";

const strings = z.record(z.string(), z.string("must be a string; is an environment variable unset?"));

const httpUrl = z
  .url({ protocol: /^https?$/, error: "must be an http or https URL" })
  .refine((url) => !/^\w+:\/\/[^/?#]*@/.test(url), "must not hold credentials; send them in headers");

const mcpServerSchema = fields({
  command: z.string().min(1).optional(),
  args: z.array(z.string()).optional(),
  env: strings.optional(),
  cwd: z.string().optional(),
  url: httpUrl.optional(),
  headers: strings.optional(),
  ...policyFields,
  /** Calls at once from one worker. Half of its concurrency by default, and at least 4. */
  maxConcurrent: z.int("must be a whole number of calls").min(1).optional(),
  /** Overrides for single tools, by the name that the server gives them. */
  tools: z.record(z.string(), fields(policyFields)).optional(),
}).superRefine((server, context) => {
  if ((server.command === undefined) === (server.url === undefined)) {
    return context.addIssue("give either command (stdio) or url (streamable HTTP)");
  }
  const foreign = server.url === undefined ? (["headers"] as const) : (["args", "env", "cwd"] as const);
  for (const key of foreign.filter((one) => server[one] !== undefined)) {
    const message = `has no effect on a server with a ${server.url === undefined ? "command" : "url"}; remove it`;
    context.addIssue({ code: "custom", path: [key], message });
  }
});

export type McpServerConfig = z.output<typeof mcpServerSchema>;

export const mcpServersSchema = z.record(z.string().regex(/^[\w-]{1,32}$/), mcpServerSchema, {
  error: (issue) =>
    issue.code === "invalid_key" ? `a server's name must be 1 to 32 letters, digits, "_" or "-"` : undefined,
});
