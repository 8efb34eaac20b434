import { expect, test, vi } from "vitest";
import { onCleanup, withCleanup } from "./cleanup.js";
import { isRunning, runProcess, spawnNode } from "./process.js";
import { until } from "./until.js";

test("a child gets its input and its own environment", async () => {
  vi.stubEnv("INHERITED", "yes");
  onCleanup(vi.unstubAllEnvs);
  const script = 'cat; echo "$PASSED,$INHERITED" >&2; exit 3';
  expect(await runProcess("sh", ["-c", script], { PASSED: "yes" }, { stdin: "input" })).toEqual({
    code: 3,
    stdout: "input",
    stderr: "yes,\n",
  });
});

test("a child and its own children end with their scope", async () => {
  const pids = await withCleanup(async () => {
    const child = spawnNode(["-p", 'require("node:child_process").spawn("sleep", ["60"]).pid']);
    const started = [child.pid, Number(await child.waitForOutput(/\d+/))];
    expect(await Promise.all(started.map(isRunning))).toEqual([true, true]);
    return started;
  });
  for (const pid of pids) await until(async () => !(await isRunning(pid)));
});

test("waiting for output from a child that has ended shows what it printed", async () => {
  const child = spawnNode(["-e", 'console.error("bad", "config")']);
  await expect(child.waitForOutput(/ready/)).rejects.toThrow(/ended without printing.*bad config/s);
});

test("a wait that times out names its check, even one that never answers", async () => {
  const neverAnswers = () => new Promise(() => {});
  await expect(until(() => neverAnswers(), { timeoutMs: 10 })).rejects.toThrow("neverAnswers()");
});
