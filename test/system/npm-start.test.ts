import { expect, test } from "vitest";
import { tempDir } from "../support/cleanup.js";
import { isRunning, runCli, runProcess, spawnProcess } from "../support/process.js";
import { until } from "../support/until.js";

async function descendantsOf(root: number) {
  const { stdout } = await runProcess("ps", ["-A", "-o", "pid=,ppid=,args="]);
  const all = [...stdout.matchAll(/^ *(\d+) +(\d+) (.*)$/gm)].map(([, pid, parent, args]) => ({
    pid: Number(pid),
    parent: Number(parent),
    args,
  }));
  const below = (pid: number) =>
    all.filter(({ parent }) => parent === pid).flatMap((child) => [child, ...below(child.pid)]);
  // The test's own watcher lives until clean-up.
  return below(root).filter(({ args }) => !args.includes("HUP INT TERM"));
}

async function startAndInterrupt(dataDir: string) {
  const args = ["start", "--", "--port", "0", "--data-dir", dataDir];
  const start = spawnProcess("npm", args, { npm_config_update_notifier: "false" });
  const [, url] = await start.waitForOutput(/still running\.\s+API +(\S+)/, { timeoutMs: 120_000 });
  expect(start.stdout()).toMatch(
    /Using the simulated model.*"ticketId": "T-1001".*This result is simulated/s,
  );
  expect(await (await fetch(url)).text()).toMatch(/<script/);
  expect((await runCli(["doctor"], { RUNLEASE_URL: url })).stdout).toContain(
    "0 serious findings, 0 warnings",
  );

  const processes = await descendantsOf(start.pid);
  expect(processes.map(({ args }) => args).join("\n")).toMatch(/(redis|valkey)-server/);
  start.killGroup("SIGINT");
  await start.exited;
  for (const { pid, args } of processes)
    await until(async () => !(await isRunning(pid)), { what: `the end of ${args}` });
  return start.stdout().match(/run_\w+/)![0];
}

test("npm start runs the example and serves until Ctrl-C, which leaves no process and loses no run", async () => {
  const dataDir = tempDir();
  expect(await startAndInterrupt(dataDir)).toBe(await startAndInterrupt(dataDir));
});
