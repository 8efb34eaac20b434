import { RunleaseError } from "@runlease/contract";
import { afterEach, expect, test, vi } from "vitest";
import { Patience } from "./patience.js";

afterEach(() => vi.useRealTimers());

async function endureTwice(error: Error, apartMs: number, hasAnswered = true) {
  vi.useFakeTimers({ toFake: ["Date"] });
  const patience = new Patience({ hasAnswered }, () => {});
  await patience.endure(error);
  vi.setSystemTime(Date.now() + apartMs);
  return patience.endure(error).then(() => "waits on");
}

const down = new RunleaseError("UNAVAILABLE", "down");

test("an outage is waited out for two minutes, and a full queue for longer", async () => {
  expect(await endureTwice(down, 119_000)).toBe("waits on");
  await expect(endureTwice(down, 121_000)).rejects.toBe(down);
  expect(await endureTwice(new RunleaseError("LIMIT_REACHED", "full"), 86_400_000)).toBe("waits on");
});

test("an address that never answered, or a refused key, is not waited for", async () => {
  await expect(endureTwice(down, 0, false)).rejects.toBe(down);
  await expect(endureTwice(new RunleaseError("UNAUTHORIZED", "no"), 0)).rejects.toThrow("no");
});
