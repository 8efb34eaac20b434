import { useChat } from "@ai-sdk/react";
import type { UIMessage } from "ai";
import { getToolName, isToolUIPart } from "ai";
import { useEffect, useState } from "react";
import type { Connection } from "./connection";

/** Text that a `data-reset` follows is of an attempt that was lost. */
const textOf = ({ parts }: UIMessage) =>
  parts
    .flatMap((part, at) => {
      if (isToolUIPart(part)) return `(${getToolName(part)})`;
      return part.type === "text" && parts[at + 1]?.type !== "data-reset" ? part.text : [];
    })
    .join("\n");

export function Chat({ connection }: { connection: Connection }) {
  const [loading, setLoading] = useState<"under way" | "done" | "failed">("under way");
  const [isStale, setIsStale] = useState(true);
  const { messages, setMessages, sendMessage, regenerate, resumeStream, status } = useChat({
    transport: connection.transport,
    onData: ({ type }) => type === "data-stale" && setIsStale(true),
  });

  useEffect(() => {
    if (!isStale || status !== "ready") return;
    setIsStale(false);
    async function load() {
      const history = await connection.history();
      setMessages(history);
      if (history.at(-1)?.role !== "user") return;
      await resumeStream();
      // The answer may have ended just before it could be resumed.
      setMessages(await connection.history());
    }
    setLoading("under way");
    load().then(
      () => setLoading("done"),
      () => setLoading("failed"),
    );
  }, [isStale, status, connection, setMessages, resumeStream]);

  const isAnswering = status === "submitted" || status === "streaming";
  return (
    <>
      <div role="log" style={{ whiteSpace: "pre-wrap" }}>
        {messages.map((message) => (
          <p key={message.id}>
            <b>{message.role === "user" ? "You" : "Support"}:</b> {textOf(message)}
          </p>
        ))}
      </div>
      {loading === "failed" && <p role="alert">The chat could not be loaded. Please reload the page.</p>}
      {status === "error" && (
        <p role="alert">
          That did not work.{" "}
          <button type="button" onClick={() => regenerate()}>
            Try again
          </button>
        </p>
      )}
      <form action={(form) => void sendMessage({ text: String(form.get("text")) })}>
        <input name="text" aria-label="Message" required maxLength={20_000} autoComplete="off" />{" "}
        <button type="submit" disabled={isAnswering || loading !== "done"}>
          Send
        </button>{" "}
        {/* The AI SDK's own stop() only drops the connection. */}
        <button type="button" disabled={!isAnswering} onClick={connection.cancel}>
          Stop
        </button>
      </form>
    </>
  );
}
