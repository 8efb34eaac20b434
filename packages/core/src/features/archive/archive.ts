import type { LaterHome } from "../../engine/runs/list-runs.js";
import { PAGE_BYTES } from "../../engine/runs/list-runs.js";
import type { ReadOptions, RunPlace, RunWithJournal } from "../../engine/runs/read-runs.js";
import { recordOf } from "../../engine/runs/record-of.js";
import type { Page, RefPage, RunFilter } from "../../engine/runs/run-filter.js";
import { orderRange, spacesOf } from "../../engine/runs/run-filter.js";
import type { StoredRun } from "../../engine/runs/snapshots.js";
import {
  decodeBody,
  decodeFiles,
  decodeJournal,
  decodeSetup,
  decodeSummary,
} from "../../engine/state/stored-run.js";
import { decodeTags } from "../../engine/state/terms.js";
import type { Codec } from "../../redis/codec.js";
import { shardOfRef } from "../../request/run-ref.js";
import type { Database } from "./database.js";
import { binder } from "./database.js";
import { groupTerm } from "./rows.js";

type Head = Record<"run_ref" | "ord" | "fields" | "tags" | "summary" | "request", string>;
type Rest = Partial<Record<"journal" | "files" | "setup", string | null>>;

const HEAD = "run_ref, ord, fields, tags, summary, request";
const RUNS_AT_ONCE = 200;

/** The statement for one page. It has a part for each term of the first list, so that each can follow an index. */
function listing(filter: RunFilter, page: Page): [string, unknown[]] {
  const values: unknown[] = [];
  const bind = binder(values);
  const { space, agents, group, taskId, sessionId, sinceMs, untilMs } = filter;
  const spaces = spacesOf(filter);
  const isOwned = (group ?? taskId ?? sessionId) !== undefined;
  const groups = group === undefined ? [] : [(spaces ?? ["default"]).map((each) => groupTerm(each, group))];
  const [first, ...others] = [...(filter.terms ?? []), ...groups];
  const ord = first ? "t.ord" : "r.ord";
  const { before, after } = orderRange(filter, page);
  const time = (ms: number | undefined) => (ms === undefined ? ms : new Date(ms).toISOString());
  const comparisons = {
    // As in Redis, these belong to the default space unless one is named.
    "space =": space ?? (isOwned && !spaces ? "default" : undefined),
    ...{
      "state =": filter.state,
      "piece =": filter.piece,
      "agent =": filter.agent,
      "error_code =": filter.errorCode,
    },
    ...{ "task_id =": taskId, "session_id =": sessionId, "parent_ref =": filter.parentRef },
    ...{
      "submitted_at >=": time(sinceMs),
      "submitted_at <=": time(untilMs),
      [`${ord} <`]: before,
      [`${ord} >`]: after,
    },
  };
  const where = [
    ...Object.entries(comparisons).flatMap(([test, value]) =>
      value === undefined ? [] : `${test} ${bind(value)}`,
    ),
    spaces && (space === undefined || spaces.length === 0) ? `space = ANY(${bind(spaces)})` : "true",
    agents ? `root_agent = ANY(${bind(agents)})` : "true",
    ...others.map(
      (terms) =>
        `EXISTS (SELECT FROM $s.stored_terms o WHERE o.run_ref = r.run_ref AND o.term = ANY(${bind(terms)}))`,
    ),
  ].join(" AND ");
  const rest = `ORDER BY 2 DESC LIMIT ${bind(page.limit + 1)}`;
  const part = (join: string) =>
    `(SELECT r.run_ref, ${ord} FROM $s.stored_runs r ${join} WHERE ${where} ${rest})`;
  const parts = first?.map((term) =>
    part(`JOIN $s.stored_terms t ON t.run_ref = r.run_ref AND t.term = ${bind(term)}`),
  );
  return [`SELECT * FROM (${(parts ?? [part("")]).join(" UNION ")}) found ${rest}`, values];
}

/** Reads finished runs from PostgreSQL. */
export class Archive implements LaterHome {
  constructor(
    readonly db: Database,
    private readonly codec: Codec,
  ) {}

  async listRefs(filter: RunFilter, page: Page): Promise<RefPage> {
    const rows = await this.db.read<Pick<Head, "run_ref" | "ord">>(...listing(filter, page));
    const shown = rows.slice(0, page.limit);
    return {
      refs: shown.map(({ run_ref, ord }) => ({ runRef: run_ref, order: Number(ord) })),
      before: rows.length > shown.length ? shown.at(-1)?.ord : undefined,
    };
  }

  async readSome(wanted: string[]) {
    const ids = wanted.slice(0, RUNS_AT_ONCE);
    const rows = await this.db.read<Head & { id: string }>(
      `SELECT id, ${HEAD} FROM (
         SELECT id, ${HEAD}, sum(octet_length(request) + octet_length(summary))
           OVER (ORDER BY place ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS bytes_before
         FROM unnest($1::text[]) WITH ORDINALITY wanted(id, place) LEFT JOIN $s.stored_runs ON run_ref = id
       ) sized WHERE coalesce(bytes_before, 0) < ${PAGE_BYTES}`,
      [ids],
    );
    return new Map(
      rows.map((row) => [row.id, row.run_ref ? { run: this.#runOf(row), bytes: row.request.length } : null]),
    );
  }

  async read(
    id: string,
    { journalFrom, wantsPrompt }: ReadOptions = {},
  ): Promise<RunWithJournal | undefined> {
    if (shardOfRef(id) === undefined) return undefined;
    const setup = "(SELECT content FROM $s.stored_setups WHERE digest = setup_digest) AS setup";
    const columns = [HEAD, journalFrom !== undefined && "journal", wantsPrompt && `files, ${setup}`].filter(
      Boolean,
    );
    const [row] = await this.db.read<Head & Rest>(
      `SELECT ${columns} FROM $s.stored_runs WHERE run_ref = $1`,
      [id],
    );
    if (!row) return undefined;
    const run = this.#runOf(row);
    return {
      ...run,
      journal: decodeJournal(this.codec, id, row.journal ? row.journal.split("\n").slice(journalFrom) : []),
      setup: decodeSetup(this.codec, run.fields.setup, row.setup ?? null),
      files: decodeFiles(this.codec, id, row.files ?? null),
    };
  }

  /** What access goes by, which needs no key to read. */
  async placeOf(id: string) {
    if (shardOfRef(id) === undefined) return undefined;
    const columns = 'space, root_agent AS "rootAgent", parent_ref AS parent';
    const [row] = await this.db.read<RunPlace>(`SELECT ${columns} FROM $s.stored_runs WHERE run_ref = $1`, [
      id,
    ]);
    return row;
  }

  #runOf({ run_ref: runRef, ord, fields, tags, summary, request }: Head): StoredRun {
    const parts = {
      ...{ runRef, entries: [], asks: new Map(), leaseUntilMs: 0 },
      fields: JSON.parse(fields),
      body: decodeBody(this.codec, runRef, request),
      tags: decodeTags(this.codec, JSON.parse(tags)),
      summary: decodeSummary(this.codec, runRef, summary),
    };
    return { ...parts, order: Number(ord), record: { ...recordOf(parts), isArchived: true } };
  }
}
