import type { ChatChunk } from "@runlease/contract";
import {
  chatBodySchema,
  chatQuerySchema,
  isJsonObject,
  listOf,
  MAX_CHAT_BODY_BYTES,
} from "@runlease/contract";
import { submitterTrace } from "@runlease/core/engine";
import type { Chat, Chunks } from "@runlease/core/features";
import {
  ChatError,
  cancelChat,
  chatMessages,
  createToken,
  hidingInside,
  resumeChat,
  sendChat,
} from "@runlease/core/features";
import type { FastifyReply, FastifyRequest } from "fastify";
import { z } from "zod";
import { byHandler } from "../../auth/agent-rules.js";
import { answerPreflight, CHAT_ROUTE } from "../../auth/cors.js";
import { END_USER, needs, PUBLIC } from "../../auth/guard.js";
import { inBody } from "../../auth/space-rules.js";
import type { Routes } from "../context.js";
import { named, noContent, sentAs, serverSentEvent } from "../shapes.js";
import { EVENT_STREAM, sendStream } from "../streams.js";

const tags = ["chat"];
const params = z.object({ id: z.string().describe("Ignored: the token selects the conversation.") });
const answer = sentAs(
  EVENT_STREAM,
  "The AI SDK's UI message stream. It ends with the run, or at a question.",
  serverSentEvent,
);

/** The history that the client posts is not trusted, or even read. */
function newestMessage(body: unknown) {
  const messages = listOf(isJsonObject(body) ? body.messages : undefined).filter(isJsonObject);
  const message = messages.findLast(({ role }) => role === "user");
  if (!message) throw new ChatError("INVALID_INPUT", 'messages: there is none with the role "user".');
  const parts = listOf(message.parts).filter(isJsonObject);
  if (parts.some(({ type }) => type === "file"))
    throw new ChatError("INVALID_INPUT", "This chat takes only text. Send the message without files.");
  const texts = parts.filter(({ type }) => type === "text").map(({ text }) => text);
  return { id: message.id, text: texts.every((text) => typeof text === "string") ? texts.join("\n") : null };
}

const chatOf = ({ caller }: Pick<FastifyRequest, "caller">) => caller.chat as Chat;

export const chatRoutes: Routes = (api, { store, traffic, metrics }) => {
  function sendChunks(reply: FastifyReply, chunks: Chunks) {
    reply.header("x-vercel-ai-ui-message-stream", "v1");
    return sendStream<ChatChunk | undefined>(traffic, reply, {
      contentType: EVENT_STREAM,
      async *items(signal) {
        yield* chunks(signal);
        if (!signal.aborted) yield undefined;
      },
      encode: (chunk) => `data: ${chunk ? JSON.stringify(chunk) : "[DONE]"}\n`,
    });
  }

  api.post("/v1/tokens", {
    config: needs("submit", inBody, byHandler),
    schema: {
      operationId: "createToken",
      summary: "Make a token for one end user's conversation",
      tags,
      body: named("TokenSettings"),
      response: {
        201: named("ChatToken", "The token."),
        409: named("Error", "CONFLICT: the conversation is another user's or another agent's."),
      },
    },
    handler: async ({ body, caller }, reply) => reply.code(201).send(await createToken(store, body, caller)),
  });

  api.post(CHAT_ROUTE, {
    config: END_USER,
    bodyLimit: MAX_CHAT_BODY_BYTES,
    schema: {
      operationId: "sendChatMessage",
      summary: "Send the end user's message, and stream its answer",
      tags,
      body: chatBodySchema,
      response: {
        200: answer,
        404: named("Error", "NOT_FOUND: the message's run has just been erased."),
        409: named("Error", "CONFLICT: the message's id was sent before with other text."),
        429: named("Error", "LIMIT_REACHED: the token's messages are used up, or the space's queue is full."),
      },
    },
    async handler(request, reply) {
      const trace = submitterTrace(request.headers.traceparent);
      const message = newestMessage(request.body);
      const how = { trace, isResend: request.body.isResend === true };
      // The stream can stay open for hours, and would hold the whole history.
      Object.assign(request, { body: undefined });
      const { effect, chunks } = await sendChat(store, chatOf(request), message, how).catch(hidingInside);
      metrics.chatMessages.inc({ effect });
      await sendChunks(reply, chunks);
    },
  });

  api.get(`${CHAT_ROUTE}/:id/stream`, {
    config: END_USER,
    schema: {
      operationId: "resumeChat",
      summary: "Stream the answer that is under way, from its start",
      tags,
      params,
      response: { 200: answer, 204: noContent("No answer is under way.") },
    },
    async handler(request, reply) {
      const chunks = await resumeChat(store, chatOf(request)).catch(hidingInside);
      await (chunks ? sendChunks(reply, chunks) : reply.code(204).send());
    },
  });

  api.get(`${CHAT_ROUTE}/:id/messages`, {
    config: END_USER,
    schema: {
      operationId: "getChatMessages",
      summary: "Read the conversation, as the AI SDK's messages",
      tags,
      params,
      querystring: chatQuerySchema,
      response: { 200: named("ChatPage", "Oldest first, without the answer that is under way.") },
    },
    handler: (request) => chatMessages(store, chatOf(request), request.query).catch(hidingInside),
  });

  api.post(`${CHAT_ROUTE}/:id/cancel`, {
    config: END_USER,
    schema: {
      operationId: "cancelChat",
      summary: "Stop the answers that are under way or waiting",
      tags,
      params,
      response: { 200: named("ChatCancelled", "How many were stopped.") },
    },
    handler: (request) => cancelChat(store, chatOf(request)).catch(hidingInside),
  });

  for (const path of [CHAT_ROUTE, `${CHAT_ROUTE}/*`])
    api.options(path, { config: PUBLIC, schema: { hide: true } }, (_, reply) => answerPreflight(reply));
};
