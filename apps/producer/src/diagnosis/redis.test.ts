import { expect, test } from "vitest";
import { redisFindings } from "./redis.js";

const SOUND = {
  redis_version: "10.0.1",
  maxmemory_policy: "noeviction",
  aof_enabled: "1",
  used_memory: "75",
};

test.each([
  [{}, []],
  [{ redis_version: "6.2.14" }, ["warning version"]],
  [{ redis_version: "6.0.20" }, ["serious version"]],
  [{ role: "slave" }, ["serious redis"]],
  [{ aof_last_write_status: "err" }, ["serious persistence"]],
  [{ maxmemory: "100" }, ["warning memory"]],
  [{ maxmemory: "90" }, ["serious memory"]],
])("a server with %j gives %j", (info, expected) => {
  const problems = redisFindings({ ...SOUND, ...info }).filter(({ level }) => level !== "ok");
  expect(problems.map(({ level, check }) => `${level} ${check}`)).toEqual(expected);
});
