import { route } from "@runlease/client";
import type { Decision, RunRecord } from "@runlease/contract";
import type { Command } from "commander";
import type { CliContext, JsonFlag } from "../command.js";
import { addJsonCommand } from "../command.js";
import { jsonValue } from "../values.js";

const DECISIONS = {
  approve: {
    description: "Let a tool call run, or run again if it was interrupted",
    example: '--reason "Checked the order"',
    done: "Approved",
  },
  deny: {
    description: "Refuse a tool call. The model is told, and the run goes on",
    example: '--reason "Already refunded"',
    done: "Denied",
  },
  resolve: {
    description: "Answer a question, or give the result of an interrupted tool call",
    example: `--result '{"refundId":"re_1"}'`,
    done: "Resolved",
  },
};

type Flags = JsonFlag & {
  reason?: string;
  decidedBy?: string;
  requestedAt?: string;
  result?: { value: unknown };
};

// The call's id is never optional: a command that is repeated must not decide a call that nobody has seen.
function addDecision(program: Command, cli: CliContext, decision: Decision["decision"]) {
  const { description, example, done } = DECISIONS[decision];
  const command = addJsonCommand(program, `${decision} <run> <call>`, description, [
    "approvals   # lists each RUN and CALL",
    `${decision} RUN CALL ${example}`,
  ])
    .option("--reason <text>", "why, for the journal. A denial's reason also goes to the model")
    .option("--decided-by <name>", "the person who decides, for the journal")
    .option("--requested-at <time>", 'decide only the question asked then, as "runlease get" prints it');
  if (decision === "resolve") {
    // Boxed, because commander turns null into "".
    command.requiredOption("--result <json>", "the answer, or what the call returned", (text) => ({
      value: jsonValue(text),
    }));
  }
  command.action(async (runRef: string, callId: string, { json, result, ...why }: Flags) => {
    const body = { decision, result: result?.value, ...why };
    const run = await cli.api().call<RunRecord>(route`POST /v1/runs/${runRef}/approvals/${callId}`, { body });
    await cli.output.show({ json }, run, () => `${done} ${callId} of ${runRef}.`);
  });
}

export function addDecisions(program: Command, cli: CliContext) {
  for (const decision of ["approve", "deny", "resolve"] as const) addDecision(program, cli, decision);
}
