import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { tempDir } from "../support/cleanup.js";
import { startFleet } from "../support/fleet.js";
import { startHttpApi } from "../support/http-api.js";
import { runProcess } from "../support/process.js";

const adminKey = "an-admin-key-of-enough-length-0123456789";
const CHECKS = [
  "not_a_server_error",
  "status_code_conformance",
  "content_type_conformance",
  "response_schema_conformance",
];

// The document gives the schema of one line.
const HOOKS = `
import json, schemathesis
@schemathesis.deserializer("application/x-ndjson")
def last_line(ctx, response): return json.loads(response.content.splitlines()[-1])`;

// Made-up ids rarely exist, so a second pass gives real ones, and leaves out what would delete them.
test.each([
  ["made-up ids", false],
  ["ids that exist", true],
])(
  "generated requests with %s get no 5xx, and answers that fit the OpenAPI document",
  async (_, areReal) => {
    const fleet = await startFleet({ config: { agents: [{ name: "known" }] } });
    await fleet.worker();
    const producer = await startHttpApi({ ...fleet.store, adminKey });
    const { runRef } = await fleet.run({ task: "t", group: "known", sessionId: "known" });
    await fleet.client.tasks.put("known", { request: { task: "t" }, webhook: { slug: "known" } });
    const { token } = await fleet.client.tokens.create({
      agent: "known",
      sessionId: "chat",
      maxMessages: 10_000,
    });

    const real = `"path.ref" = "${runRef}"\n"path.id" = "known"\n"path.name" = "known"\n"path.slug" = "known"\n"query.space" = "default"`;
    const config = `
    headers = { Authorization = "Bearer ${adminKey}" }
    [parameters]
    ${areReal ? real : ""}
    [[operations]]
    include-path-regex = "^/v1/chat"
    headers = { Authorization = "Bearer ${token}" }`;
    const cwd = tempDir();
    writeFileSync(join(cwd, "schemathesis.toml"), config);
    writeFileSync(join(cwd, "hooks.py"), HOOKS);
    const args = [
      ...["run", `${producer.url}/openapi.json`, "--checks", CHECKS.join(), "--phases", "coverage,fuzzing"],
      ...[
        "--seed",
        "1",
        "--max-examples",
        "25",
        "--generation-database",
        "none",
        "--suppress-health-check",
        "all",
      ],
      ...(areReal ? ["--exclude-method", "DELETE", "--include-path-regex", "[{]"] : []),
    ];
    const env = { SCHEMATHESIS_HOOKS: areReal ? "hooks" : undefined };
    const { code, stdout, stderr } = await runProcess("schemathesis", args, env, { cwd });
    expect(code, stdout + stderr).toBe(0);
    expect(Number(/(\d+) generated/.exec(stdout)?.[1])).toBeGreaterThan(1000);
    expect(producer.logs.filter((line) => JSON.parse(line).level >= 50)).toEqual([]);
  },
  600_000,
);
