import { spawn } from "node:child_process";
import { once } from "node:events";
import type { AddressInfo } from "node:net";
import { createServer } from "node:net";
import type { Writable } from "node:stream";

export const HOST = "127.0.0.1";
const KEPT_LOG_CHARS = 2000;

// Becomes the server, beside a watcher on descriptor 3. That closes at `stop` or when this process dies,
// even by SIGKILL. The watcher then asks the server to end, and insists after ten seconds.
const TETHER = `
(
  trap '' TERM
  read -r _ <&3
  kill -TERM 0
  ticks=0
  while kill -0 $$ && [ $((ticks += 1)) -le 200 ]; do sleep 0.05; done
  kill -KILL 0
) >/dev/null 2>&1 4<&- &
exec "$@" 3<&- 2>&1`;

export async function freePort() {
  const probe = createServer();
  await once(probe.listen(0, HOST), "listening");
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), "close");
  return port;
}

export interface ServerOptions {
  env: NodeJS.ProcessEnv;
  cwd?: string;
  /** A descriptor that the server holds open for as long as it lives. */
  holds?: number;
  /** Called with the end of the log as it grows. */
  onLog?(log: string): void;
}

export interface LocalServer {
  /** Resolves once the server has ended, for whatever reason, with the end of its log. */
  exited: Promise<string>;
  /** Asks the server to end, and resolves once it has. */
  stop(): Promise<void>;
}

/** Starts a server that cannot outlive this process. */
export function spawnServer(
  command: string,
  args: string[],
  { env, cwd, holds, onLog }: ServerOptions,
): LocalServer {
  const server = spawn("/bin/sh", ["-c", TETHER, "sh", command, ...args], {
    cwd,
    env,
    stdio: ["ignore", "pipe", "ignore", "pipe", holds ?? "ignore"],
    // Out of the terminal's process group, so that Ctrl-C leaves it up while the worker drains.
    detached: true,
  });
  const tether = server.stdio[3] as Writable;
  server.once("exit", () => tether.end());

  let log = "";
  const record = (text: unknown) => {
    log += text;
    onLog?.(log);
    log = log.slice(-KEPT_LOG_CHARS);
  };
  server.on("error", record);
  tether.on("error", record);
  server.stdout?.setEncoding("utf8").on("data", record);
  const exited = new Promise<string>((resolve) => server.once("close", () => resolve(log)));
  return {
    exited,
    async stop() {
      tether.end();
      await exited;
    },
  };
}
