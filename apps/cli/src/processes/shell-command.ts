import { spawn } from "node:child_process";
import { once } from "node:events";
import type { Service } from "./lifetime.js";

const POLITE_MS = 500;

/** Runs a command in a process group of its own, so that closing also ends what the command started. */
export function startShellCommand(command: string, env: NodeJS.ProcessEnv) {
  const child = spawn(command, { shell: true, detached: true, env, stdio: ["ignore", "inherit", "inherit"] });
  const stopped = once(child, "exit").then(([code, signal]): number | string => code ?? signal);

  let isGone = false;
  function signalGroup(signal: NodeJS.Signals | 0) {
    try {
      if (child.pid && !isGone) process.kill(-child.pid, signal);
    } catch {
      // The id is free from now on, and may become somebody else's.
      isGone = true;
    }
  }
  child.once("exit", () => signalGroup(0));
  process.once("exit", () => signalGroup("SIGKILL"));

  return {
    stopped,
    async close() {
      signalGroup("SIGTERM");
      setTimeout(signalGroup, POLITE_MS, "SIGKILL");
      await stopped;
    },
  } satisfies Service;
}
