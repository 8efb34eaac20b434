import { spawnSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { basename, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { invalid, RunleaseError } from "@runlease/contract";
import type { LocalServer } from "@runlease/library/local";
import { freePort, HOST, spawnServer } from "@runlease/library/local";

/** Apache-licensed, trained to call tools, without long thinking, and at 2.5 GB it fits a laptop. */
export const DEFAULT_LOCAL_MODEL = "unsloth/Qwen3-4B-Instruct-2507-GGUF:Q4_K_M";

const COMMAND = "llama-server";
const HEALTH_EVERY_MS = 100;
/** As variables, so that the user's own win. Each of the two slots gets half of the context. */
const SERVER_DEFAULTS = { LLAMA_ARG_N_PARALLEL: "2", LLAMA_ARG_CTX_SIZE: "16384" };

export interface LocalModelSource {
  /** What records show as the model. */
  name: string;
  args: string[];
}

export interface LocalModel extends LocalServer {
  provider: { baseUrl: string; apiKey: string; proxy: { noProxy: string } };
  /** How many calls it works on at once. */
  slots: number;
}

/** Checks that the model is a file or a Hugging Face name, and that there is a server to run it. */
export function findLocalModel(model: string): LocalModelSource {
  if (spawnSync(COMMAND, ["--version"]).error) {
    throw new RunleaseError(
      "UNAVAILABLE",
      `${COMMAND} is not on PATH. It comes with llama.cpp: "brew install llama.cpp", "conda install -c conda-forge llama.cpp", or a build from https://github.com/ggml-org/llama.cpp/releases.`,
    );
  }
  // The server reads a comma as the start of another name.
  if (existsSync(model))
    return { name: basename(model, ".gguf").replaceAll(",", "_"), args: ["--model", resolve(model)] };
  if (/^\w[\w.-]*\/[\w.-]+(:[\w.-]+)?$/.test(model) && !model.endsWith(".gguf")) {
    return { name: model, args: ["--hf-repo", model] };
  }
  throw invalid(
    `--local: there is no file ${JSON.stringify(model)}. Give a GGUF file, or a Hugging Face name such as ${DEFAULT_LOCAL_MODEL}.`,
  );
}

/** Starts llama.cpp's server on loopback, and resolves once it has loaded the model. */
export async function startLocalModel(
  { name, args }: LocalModelSource,
  signal?: AbortSignal,
): Promise<LocalModel> {
  const port = await freePort();
  const baseUrl = `http://${HOST}:${port}`;
  // Without a key, any web page could call it.
  const apiKey = randomUUID();
  const inherited = Object.entries(process.env).filter(
    ([variable]) => !/^(ANTHROPIC_|RUNLEASE_|REDIS_)/.test(variable),
  );
  const env = { ...SERVER_DEFAULTS, ...Object.fromEntries(inherited), LLAMA_API_KEY: apiKey };
  const server = spawnServer(
    COMMAND,
    [...args, "--alias", name, "--jinja", "--host", HOST, "--port", String(port)],
    { env },
  );

  const isHealthy = () =>
    fetch(`${baseUrl}/health`, { signal }).then(
      ({ ok }) => ok,
      () => false,
    );
  while (!(await isHealthy())) {
    if (signal?.aborted) await server.stop();
    const log = await Promise.race([server.exited, sleep(HEALTH_EVERY_MS)]);
    if (log !== undefined) {
      const advice = "A Hugging Face name must be that of a repository with GGUF files.";
      throw new RunleaseError(
        "UNAVAILABLE",
        `${COMMAND} could not load ${name}. ${advice} Its log ends with:\n${log}`,
      );
    }
  }
  const slots = Math.max(1, Number.parseInt(env.LLAMA_ARG_N_PARALLEL, 10) || 1);
  return { ...server, slots, provider: { baseUrl, apiKey, proxy: { noProxy: "*" } } };
}
