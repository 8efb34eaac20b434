import type { ValidDefinition } from "@runlease/contract";
import { invalid, isJsonObject, messageOf, parseInput, taskNameSchema } from "@runlease/contract";
import { parseDefinition } from "@runlease/core/features";

export interface FiledTask {
  id: string;
  space: string;
  definition: ValidDefinition;
}

const nameOf = (space: string, id: string) => JSON.stringify([space, id]);

function itemsOf(json: unknown): unknown[] {
  if (Array.isArray(json)) return json;
  if (!isJsonObject(json) || !Array.isArray(json.tasks)) return [json];
  const { tasks, nextCursor, ...rest } = json;
  const [stray] = Object.keys(rest);
  if (stray === undefined) return tasks;
  throw invalid(
    `Unknown field ${JSON.stringify(stray)} beside "tasks". Put it into each task, or remove it.`,
  );
}

function parseItem(item: unknown, index: number, chosenSpace: string | undefined): FiledTask {
  const { id, space: own } = isJsonObject(item) ? item : {};
  try {
    if (id === undefined)
      throw invalid('A task needs an id, as in {"id": "report", "request": {"task": "…"}}.');
    const name = parseInput(taskNameSchema, { id, space: chosenSpace ?? own });
    return { ...name, definition: parseDefinition(item, name.space) };
  } catch (error) {
    throw invalid(`task ${typeof id === "string" ? JSON.stringify(id) : index + 1}: ${messageOf(error)}`);
  }
}

/** A file's tasks, all checked, each after the one that it follows. The file has one, a list, or `{ tasks }`. */
export function parseTasksFile(json: unknown, space?: string): FiledTask[] {
  const byName = new Map<string, FiledTask>();
  for (const [index, item] of itemsOf(json).entries()) {
    const task = parseItem(item, index, space);
    const name = nameOf(task.space, task.id);
    if (byName.has(name)) throw invalid(`task "${task.id}" is there twice. Give each its own id.`);
    byName.set(name, task);
  }

  const ordered = new Set<FiledTask>();
  for (const task of byName.values()) {
    const chain = new Set<FiledTask>();
    for (let link: FiledTask | undefined = task; link && !ordered.has(link); ) {
      if (chain.has(link)) {
        const ids = [...chain, link].map(({ id }) => id);
        throw invalid(`schedule.afterTask: there is a cycle: ${ids.join(" after ")}. Break it.`);
      }
      chain.add(link);
      link = byName.get(nameOf(link.space, link.definition.schedule?.afterTask ?? ""));
    }
    for (const link of [...chain].reverse()) ordered.add(link);
  }
  return [...ordered];
}
