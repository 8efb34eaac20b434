import { createHash } from "node:crypto";
import { toolContent } from "runlease";
import { fault, inOrder, reply } from "runlease/testing";
import { expect, test } from "vitest";
import { fleetsOnOneRedis } from "../support/fleets.js";
import { startHttpApi } from "../support/http-api.js";

const start = await fleetsOnOneRedis();
const PDF = Buffer.from(`%PDF-1.7 ${"page ".repeat(50)}`);
const JPEG = Buffer.from("ffd8ffe000104a46494600", "hex");
const source = (media_type, bytes) => ({ type: "base64", media_type, data: bytes.toString("base64") });
const file = (mediaType, bytes) => ({ name: "file", mediaType, data: bytes.toString("base64") });

test("files reach the model on every turn and after a retry, and records show only a summary", async () => {
  const fleet = await start({
    tools: {
      chart: { execute: () => toolContent(["Sales", { type: "image", data: JPEG, mimeType: "image/jpeg" }]) },
    },
    script: [reply.toolCall("chart"), inOrder(fault.http(500), "done")],
  });
  const http = await startHttpApi(fleet.store);
  await fleet.worker();
  const url = "https://example.com/a.png";
  const attachments = [
    // As the base64 command writes it.
    {
      name: "invoice.pdf",
      mediaType: "application/pdf",
      data: PDF.toString("base64").replace(/.{76}/g, "$&\n"),
    },
    { ...file("image/png", JPEG), name: "misnamed.png" },
    { name: "remote", mediaType: "image/png", url },
  ];
  const failed = await fleet.client.wait(
    await http.submit({ task: "t", attachments, limits: { maxAttempts: 1 } }),
  );
  const done = await fleet.client.wait((await fleet.client.retry(failed.runRef)).runRef);

  expect(done.state).toBe("completed");
  const digest = createHash("sha256").update(PDF).digest("hex");
  expect(done.attachments[0]).toEqual({
    name: "invoice.pdf",
    mediaType: "application/pdf",
    size: PDF.length,
    digest,
  });
  expect(JSON.stringify(done)).not.toContain(PDF.toString("base64"));
  const image = { type: "image", source: source("image/jpeg", JPEG) };
  const opening = [
    { type: "text", text: "t" },
    { type: "document", title: "invoice.pdf", source: source("application/pdf", PDF) },
    image,
    { type: "image", source: { type: "url", url } },
  ];
  expect(fleet.api.requests.map(({ body }) => body.messages[0].content)).toMatchObject(
    Array(3).fill(opening),
  );
  expect(fleet.api.requests[2].body.messages[2].content).toMatchObject([
    { content: [{ text: "Sales" }, image] },
  ]);
});

test("bad attachments are refused by name and store nothing, and the largest allowed is accepted", async () => {
  const fleet = await start();
  const http = await startHttpApi(fleet.store);
  const mebibytes = (count, more = 0) => Buffer.alloc(count * 1024 * 1024 + more);
  const cases = [
    [[file("text/html", PDF)], 400, '"text/html" is not supported'],
    [[file("text/csv", Buffer.from("caf\xe9", "latin1"))], 400, "attachments[0]: It is not valid UTF-8"],
    [[file("text/plain", Buffer.from(" \n"))], 400, "attachments[0]: It is blank"],
    [[{ name: "a", mediaType: "text/plain", url: "https://example.com/a" }], 400, "Send a text file as data"],
    [[{ ...file("image/jpeg", JPEG), citations: true }], 400, "an image cannot be cited"],
    [[{ ...file("image/png", JPEG), data: "data:image/png;base64,AAAA" }], 400, "attachments[0].data"],
    [[file("image/png", Buffer.alloc(0))], 400, "attachments[0].data"],
    [[{ name: "a", mediaType: "image/png" }], 400, "either data or url"],
    [[{ name: "a", mediaType: "image/png", url: "file:///a.png" }], 400, "attachments[0].url"],
    [Array(21).fill(file("image/jpeg", JPEG)), 400, "20"],
    [[file("image/png", mebibytes(3.75, 1))], 413, "an image may have"],
    [[file("application/pdf", mebibytes(16)), file("image/jpeg", JPEG)], 413, "attachments[1]: together"],
  ];
  for (const [attachments, status, named] of cases) {
    const answer = await http.call("POST /v1/runs", { json: { task: "t", attachments } });
    expect(answer).toMatchObject({ status, body: { error: { message: expect.stringContaining(named) } } });
  }
  expect((await fleet.client.list()).runs).toEqual([]);

  await fleet.worker();
  const runRef = await http.submit({ task: "t", attachments: [file("application/pdf", mebibytes(16))] });
  expect((await fleet.client.wait(runRef)).state).toBe("completed");
});

test("texts are sent as documents, and citing one cites all, without structured output, in later runs too", async () => {
  const { api, run, worker } = await start();
  await worker();
  const notes = {
    ...file("text/markdown", Buffer.from("\ufeffThe valve takes 9 bar.\nIt is red.")),
    name: "notes.md",
  };
  const rows = file("text/csv", Buffer.from("a,b\n1,2\n"));
  const request = {
    task: "t",
    sessionId: "s",
    tools: [],
    resultSchema: { type: "object", properties: { bar: { type: "number" } }, additionalProperties: false },
    limits: { maxCostUsd: 0.25 },
  };
  expect((await run({ ...request, attachments: [notes] })).citations).toBeUndefined();
  const cited = await run({ ...request, attachments: [{ ...rows, citations: true }] });

  expect(cited).toMatchObject({ state: "completed", attempts: 1 });
  expect(cited.citations).toMatchObject([
    { document_title: "notes.md", cited_text: "The valve takes 9 bar." },
  ]);
  const [first, last] = [api.requests[0].body, api.requests.at(-1).body];
  const documentsOf = ({ messages }) =>
    messages.flatMap(({ content }) => content).filter(({ type }) => type === "document");
  expect(documentsOf(first)).toEqual([
    {
      type: "document",
      title: "notes.md",
      source: { type: "text", media_type: "text/plain", data: "The valve takes 9 bar.\nIt is red." },
    },
  ]);
  expect(documentsOf(last).map(({ citations }) => citations)).toEqual([{ enabled: true }, { enabled: true }]);
  expect([Boolean(first.output_config), Boolean(last.output_config)]).toEqual([true, false]);
});
