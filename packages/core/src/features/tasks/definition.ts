import type { JsonObject, Task, ValidDefinition } from "@runlease/contract";
import {
  agentTaskSchema,
  definitionSchema,
  invalid,
  isJsonObject,
  parseInput,
  RunleaseError,
  statusFields,
  withinSize,
} from "@runlease/contract";
import { checkResultSchema, plainRequest } from "../../request/parse-request.js";
import { Filler, findParameter, placeholdersIn } from "./parameters.js";
import { checkSchedule } from "./schedule.js";

const MAX_DEFINITION_BYTES = 1024 * 1024;

const FILLED_FIELDS = ["task", "system", "inputs", "context", "metadata"];

const NOT_IN_A_TASK = {
  dedupeKey: "each trigger sets its own",
  reuse: 'use "overlap"',
  startAt: "use a schedule",
  deadline: "it would pass for every later run; use limits.maxWorkingMs",
};

function checkPlaceholders({ request, webhook, schedule }: ValidDefinition) {
  const declared = webhook?.parameters ?? [];
  const twice = declared.find((parameter) => findParameter(declared, parameter.name) !== parameter);
  if (twice) throw invalid(`webhook.parameters: "${twice.name}" is declared twice. Names ignore case.`);

  for (const [field, value] of Object.entries(request)) {
    for (const name of placeholdersIn(value)) {
      const refuse = (why: string) => invalid(`request.${field}: {{parameters.${name.slice(0, 80)}}} ${why}`);
      const parameter = findParameter(declared, name);
      if (!FILLED_FIELDS.includes(field)) throw refuse(`is filled in only in ${FILLED_FIELDS.join(", ")}.`);
      if (!parameter) throw refuse("is not declared. Add it to webhook.parameters, or correct its spelling.");
      if (schedule && parameter.required) {
        throw refuse(
          "is required, and a schedule has no value for it. Make it optional, or drop the schedule.",
        );
      }
    }
  }
}

/** A task as `get` shows it is a definition too: what is not part of one is dropped. */
function plainDefinition(input: unknown): unknown {
  if (!isJsonObject(input)) throw invalid('A task is a JSON object, such as {"request": {"task": "…"}}.');
  const definition = Object.fromEntries(
    Object.entries(input).filter(([name]) => !Object.hasOwn(statusFields, name)),
  );
  const { request } = input;
  if (!isJsonObject(request)) return definition;
  for (const [name, why] of Object.entries(NOT_IN_A_TASK)) {
    if (request[name] !== undefined) throw invalid(`request.${name}: a task cannot have one: ${why}.`);
  }
  return { ...definition, request: plainRequest(request, "request.") };
}

export function parseDefinition(input: unknown, space: string): ValidDefinition {
  const plain = withinSize(plainDefinition(input), MAX_DEFINITION_BYTES, "The task");
  const definition: ValidDefinition =
    Object(plain).request?.agent === undefined
      ? parseInput(definitionSchema, plain)
      : parseInput(agentTaskSchema, plain);
  const { request, schedule, sessionMode, owner } = definition;
  if (request.resultSchema !== undefined) checkResultSchema(request.resultSchema, "request.resultSchema");
  if (schedule) checkSchedule(schedule);
  if (Buffer.byteLength(JSON.stringify(definition)) > MAX_DEFINITION_BYTES) {
    const message = `A task may have at most ${MAX_DEFINITION_BYTES} bytes. Let a tool fetch large data.`;
    throw new RunleaseError("INVALID_INPUT", message, { status: 413 });
  }
  // A definition that names a space must not land in the default one unnoticed.
  for (const [field, named] of Object.entries({
    space: (input as Task).space,
    "request.space": request.space,
  })) {
    if (named === undefined || named === space) continue;
    throw invalid(
      `${field}: the task is being saved in the space "${space}". Remove this, or save it in its own.`,
    );
  }
  if (request.sessionId !== undefined && sessionMode === "isolated") {
    throw invalid('request.sessionId: its runs would share a conversation. Set sessionMode to "persistent".');
  }
  if (owner !== undefined && (request.userId ?? owner) !== owner) {
    throw invalid("request.userId: the task's owner is the userId of its runs. Give only one of them.");
  }
  checkPlaceholders(definition);
  return definition;
}

/** The request of one run of a task. Without parameters, its placeholders stay as they are. */
export function requestOf(task: ValidDefinition & { id: string; space: string }, parameters?: JsonObject) {
  const { request } = task;
  const fill = parameters && new Filler(parameters);
  return {
    ...request,
    ...(fill && {
      task: request.task && fill.text(request.task),
      system: fill.text(request.system ?? "") || undefined,
      inputs: fill.json(request.inputs),
      context: request.context && fill.json(request.context),
      metadata: request.metadata && fill.json(request.metadata),
    }),
    space: task.space,
    userId: task.owner ?? request.userId,
    sessionId: task.sessionMode === "persistent" ? (request.sessionId ?? `task:${task.id}`) : undefined,
  };
}
