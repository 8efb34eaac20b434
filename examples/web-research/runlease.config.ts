import { defineAgent, defineConfig } from "runlease";

const researcher = defineAgent({
  name: "researcher",
  description: "Answers a question from the web, and cites its sources.",
  system: "Search before you answer. Keep to what your sources say, and cite them.",
  tools: ["web_search"],
  // The provider runs the searches. Called directly, they need no container.
  serverTools: [
    { type: "web_search_20260318", name: "web_search", max_uses: 5, allowed_callers: ["direct"] },
  ],
  // Search results are large, and each later call pays to read them again.
  compaction: { atTokens: 30_000 },
  fallbackModels: ["claude-sonnet-5-5"],
  // One call can hold several searches, so the cap is checked between calls and can be passed by one.
  limits: { maxCostUsd: 1, allowOvershoot: true },
});

export default defineConfig({ agents: [researcher] });
