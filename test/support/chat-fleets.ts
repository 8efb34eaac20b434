import { loadChatPage } from "./chat.js";
import { fleetsOnOneRedis } from "./fleets.js";
import { startHttpApi } from "./http-api.js";

export const ADMIN = "an-admin-key-of-enough-length-0123456789";
const echo = ({ task }) => `You said ${task.split("\n")[0]}`;

/** Gives a function that starts a fleet and a producer, and loads a page with an end user's token. */
export async function chatsOnOneRedis() {
  const startFleet = await fleetsOnOneRedis();
  return async function start({ agent = {}, token: settings = {}, hasWorker = true, ...options }: any = {}) {
    const support = { name: "support", tools: [...Object.keys(options.tools ?? {}), "ask_user"], ...agent };
    const fleet = await startFleet({
      script: echo,
      config: { agents: [support, { name: "other" }] },
      ...options,
    });
    const first = hasWorker ? await fleet.worker() : await fleet.spawnWorker();
    const producer = await startHttpApi({ ...fleet.store, adminKey: ADMIN });
    const asked = { agent: "support", sessionId: "s-1", userId: "u-1", ...settings };
    const { token } = (await producer.call("POST /v1/tokens", { json: asked })).body;
    const post = (id, text, key = token) =>
      producer.call("POST /v1/chat", {
        key,
        json: { messages: [{ id, role: "user", parts: [{ type: "text", text }] }] },
      });
    const load = () => loadChatPage(producer.url, token);
    const runs = async () => (await fleet.client.list()).runs;
    return { ...fleet, first, producer, token, post, load, runs, ...(await load()) };
  };
}
