import { expect, test } from "vitest";
import { mediaDigest, noteFor } from "../journal/media.js";
import { Context } from "./context.js";

const opening = { role: "user", content: [{ type: "text", text: "Look." }] };
const thinking = { type: "thinking", thinking: "Hm.", signature: "s" };
const image = { type: "image", source: { type: "base64", media_type: "image/png", data: "AAAA" } };
const call = (id) => ({ type: "tool_use", id, name: "look", input: {} });
const state = (fields) => ({ openServerCalls: [], ...fields });
const turn = (id, shown = image) => [
  { role: "assistant", content: [thinking, call(id)] },
  { role: "user", content: [{ type: "tool_result", tool_use_id: id, content: [shown] }] },
];

test("a later prompt reads only the new messages, and leaves the earlier prompt as it was", () => {
  const context = new Context([opening]);
  const first = context.messagesAt(state({ messages: turn("a") }));
  const second = context.messagesAt(state({ messages: [null, null, ...turn("b")] }));

  expect(first).toEqual([opening, ...turn("a")]);
  expect(second).toEqual([opening, ...turn("a"), ...turn("b")]);
  expect([...context.callIds]).toEqual(["a", "b"]);
});

test("a new thread and a dropped image each reach the messages that were already read", () => {
  const context = new Context([opening]);
  const messages = turn("a");
  context.messagesAt(state({ messages }));
  const unthinking = { role: "assistant", content: [call("a")] };

  expect(context.messagesAt(state({ messages, thread: "new" }))).toEqual([opening, unthinking, messages[1]]);
  expect(context.messagesAt(state({ messages, thread: "new", droppedMedia: [mediaDigest(image)] }))).toEqual([
    opening,
    unthinking,
    turn("a", noteFor(image))[1],
  ]);
});

test("the calls of a conversation's earlier runs count as taken", () => {
  const context = new Context([opening], {
    ids: ["run_0"],
    parts: [{ messages: [opening, ...turn("earlier")] }],
  });
  context.messagesAt(state({ messages: [] }));
  expect([...context.callIds]).toEqual(["earlier"]);
});
