import type { Client } from "runlease";
import { reply } from "runlease/testing";

// What the fixtures were recorded with. A change here must still fit every fixture.

export const KEYS = `fixture:${Buffer.alloc(32, 7).toString("base64")}`;

export const TOOLS = { look_up: { execute: () => "found" }, refund: { needsApproval: true } };

const spawn = reply.toolCall("spawn_agent", { task: "parked child", tools: ["refund"] });

/** Each run calls one tool, and then answers. */
export function script({ task, exchangeTurn, resultSchema }) {
  if (exchangeTurn > 1) return resultSchema ? reply.json({ ok: true }) : reply.text(`Did: ${task}`);
  if (task.includes("parent")) return spawn;
  return reply.toolCall(task.includes("parked") ? "refund" : "look_up", { order: 7 });
}

/** All that a user can read of a deployment. */
export async function readAll(client: Client) {
  const runs = {};
  for (const { claim: _, ...record } of (await client.list()).runs) {
    const events: unknown[] = [];
    for await (const line of client.events(record.runRef)) events.push(line);
    runs[record.task] = { record, events, transcript: await client.messages(record.runRef) };
  }
  const { spentTodayUsd: _, ...space } = await client.spaces.get("default");
  const all = {
    runs,
    space,
    group: await client.groups.get("batch"),
    session: await client.sessions.get("chat"),
    task: await client.tasks.get("report"),
    keys: await client.keys.list(),
    approvals: await client.approvals(),
  };
  return JSON.parse(JSON.stringify(all));
}
