import { spawn } from "node:child_process";
import { once } from "node:events";
import type { Socket } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { onCleanup } from "./cleanup.js";
import { until } from "./until.js";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const CLI = fileURLToPath(new URL("../../dist/cli.js", import.meta.url));

type Env = Record<string, string | undefined>;
type Options = { cwd?: string; stdin?: string | Buffer };
export type Child = ReturnType<typeof spawnProcess>;

// Leaves a watcher that kills the child's process group once descriptor 3 closes: at clean-up, or when
// this process dies in any way. `exec` keeps the pid, so signals reach the command itself.
const TETHER = `(trap '' HUP INT TERM; read -r _ <&3; kill -KILL 0) >&- 2>&- & exec "$@" 3<&-`;
const KEPT_OUTPUT_CHARS = 32 * 1024 * 1024;

function collect(stream: NodeJS.ReadableStream) {
  let text = "";
  stream.setEncoding("utf8").on("data", (chunk) => {
    text += chunk;
    if (text.length > 2 * KEPT_OUTPUT_CHARS) text = text.slice(-KEPT_OUTPUT_CHARS);
  });
  return () => text;
}

/** Starts a command in a process group of its own. Its environment is PATH, HOME and `env`. */
export function spawnProcess(command: string, args: string[], env: Env = {}, options: Options = {}) {
  const child = spawn("/bin/sh", ["-c", TETHER, "sh", command, ...args], {
    cwd: options.cwd ?? ROOT,
    env: { PATH: process.env.PATH, HOME: process.env.HOME, ...env },
    stdio: ["pipe", "pipe", "pipe", "pipe"],
    detached: true,
  });
  const pid = child.pid as number;
  const tether = (child.stdio[3] as Socket).unref();
  const stdout = collect(child.stdout);
  const stderr = collect(child.stderr);
  // A command may exit without reading its input.
  child.stdin.on("error", () => {}).end(options.stdin);

  let ended = false;
  const drained = Promise.all([once(child.stdout, "close"), once(child.stderr, "close")]);
  const exited = once(child, "exit").then(async ([code, signal]) => {
    // Bounded, because a grandchild can keep the pipes open.
    await Promise.race([drained, sleep(2000, undefined, { ref: false })]);
    ended = true;
    return { code: code as number | null, signal: signal as NodeJS.Signals | null };
  });
  onCleanup(async () => {
    child.kill("SIGKILL");
    tether.destroy();
    await exited;
  });

  return {
    pid,
    stdout,
    stderr,
    exited,
    kill: (signal: NodeJS.Signals = "SIGTERM") => void child.kill(signal),
    /** Signals the whole process group, as a terminal does on Ctrl-C. */
    killGroup: (signal: NodeJS.Signals) => void process.kill(-pid, signal),
    /** The first match on stdout, or else on stderr. Fails at once if the process ends without one. */
    async waitForOutput(pattern: RegExp, { timeoutMs = 30_000 } = {}) {
      const find = () => stdout().match(pattern) ?? stderr().match(pattern);
      await until(() => ended || find(), { timeoutMs }).catch(() => {});
      const match = find();
      if (match) return match;
      throw new Error(
        `${[command, ...args].join(" ")} ${ended ? "ended" : `ran ${timeoutMs} ms`} without printing ${pattern}` +
          `\nstdout: ${stdout().slice(-4000)}\nstderr: ${stderr().slice(-4000)}`,
      );
    },
  };
}

export async function runProcess(command: string, args: string[], env?: Env, options?: Options) {
  const child = spawnProcess(command, args, env, options);
  const { code } = await child.exited;
  return { code, stdout: child.stdout(), stderr: child.stderr() };
}

export const spawnNode = (args: string[], env?: Env, options?: Options) =>
  spawnProcess(process.execPath, args, env, options);

export const spawnCli = (args: string[], env?: Env, options?: Options) =>
  spawnNode([CLI, ...args], env, options);

export const runCli = (args: string[], env?: Env, options?: Options) =>
  runProcess(process.execPath, [CLI, ...args], env, options);

/** False for a process that has ended, even if nothing has reaped it yet. */
export async function isRunning(pid: number) {
  const { stdout, stderr } = await runProcess("ps", ["-o", "stat=", "-p", String(pid)]);
  if (stderr) throw new Error(stderr);
  return /^\s*[^Z\s]/.test(stdout);
}

/** `runlease serve` of some build, as a process. */
export async function spawnProducer(cli: string, env: Record<string, string>) {
  const child = spawnNode([cli, "serve", "--host", "127.0.0.1", "--port", "0"], env);
  const [line] = await child.waitForOutput(/^.*"producer listening".*$/m);
  return { ...child, url: JSON.parse(line).url as string };
}

/** The environment of a process whose own clock is off by so much. */
export const skewedBy = (ms: number) => ({
  NODE_OPTIONS: `--import ${new URL("skewed-clock.mjs", import.meta.url)}`,
  TEST_SKEW_MS: String(ms),
});
