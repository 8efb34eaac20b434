import { expect, test } from "vitest";
import { parseTasksFile } from "./tasks-file.js";

const task = (id: string, afterTask?: string) => ({
  id,
  request: { task: "t" },
  schedule: afterTask && { afterTask },
});

test("each task comes after the one that it follows, whether or not that is in the file", () => {
  const tasks = parseTasksFile([task("c", "b"), task("x", "stored"), task("b", "a"), task("a")]);
  expect(tasks.map(({ id }) => id)).toEqual(["a", "b", "c", "x"]);
});

test("a task goes to its own space, which --space may not contradict", () => {
  const file = { ...task("a"), space: "acme" };
  expect(parseTasksFile(file)).toMatchObject([{ id: "a", space: "acme" }]);
  expect(() => parseTasksFile(file, "other")).toThrow(/task "a": space/);
});

test.each([
  [[task("a", "b"), task("b", "a")], "cycle: a after b after a"],
  [[task("a"), task("a")], '"a" is there twice'],
  [[task("a"), { request: { task: "t" } }], "task 2: A task needs an id"],
  [{ tasks: [], space: "acme" }, 'Unknown field "space"'],
  [null, "needs an id"],
])("%j is refused", (file, message) => {
  expect(() => parseTasksFile(file)).toThrow(message);
});
