import type { Block, Message } from "@runlease/contract";
import { isServerCall, isServerResult } from "@runlease/contract";
import { resendable } from "./turns.js";

const blocksIn = (messages: Message[]) => messages.flatMap(({ content }) => content);

/** The ids of the server tools' calls that have no result in these messages. */
export function unansweredIn(messages: Message[]): string[] {
  const blocks = blocksIn(messages);
  const answered = new Set(blocks.filter(isServerResult).map((result) => result.tool_use_id));
  return blocks.flatMap((block) => (isServerCall(block) && !answered.has(block.id) ? block.id : []));
}

/** A call of ours that the provider's code made cannot name a caller that is gone. */
export const withoutCaller = ({ caller: _, ...block }: Block) => block as Block;

export const callerOf = ({ caller }: Block): string | undefined => Object(caller).tool_id;

/** The provider refuses a call that it never answered and can no longer go on with, as after a cancel. */
export function withoutAbandoned<Kind extends Message>(messages: Kind[], open: string[] = []): Kind[] {
  const abandoned = new Set<unknown>(unansweredIn(messages).filter((id) => !open.includes(id)));
  if (abandoned.size === 0) return messages;
  return messages.flatMap((message) => {
    if (message.role === "user") return message;
    const kept = message.content.filter(({ id }) => !abandoned.has(id));
    const content = resendable(
      kept.map((block) => (abandoned.has(callerOf(block)) ? withoutCaller(block) : block)),
    );
    return content.length > 0 ? { ...message, content } : [];
  });
}
