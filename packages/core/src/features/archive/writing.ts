import type { Database, Sql } from "./database.js";
import { WORK_MS } from "./database.js";
import type { Rows } from "./rows.js";

export interface TreeRow {
  root_ref: string;
  space: string;
  finished_at: string;
  revision: number;
}

const TREES_AT_ONCE = 500;
/** Far longer than any copy is on its way. */
const ERASED_KEPT = "30 days";

const from = (table: string) =>
  `INSERT INTO $s.${table} AS old SELECT * FROM json_populate_recordset(NULL::$s.${table}, $1)`;

/**
 * Stores runs, with the effect of once. Each tree's row is locked first, as by an erasure, so one of the two sees all of
 * the other. Both lock in the order of the ids.
 */
export function storeRows(db: Database, trees: TreeRow[], rows: Rows[], setups: object[]): Promise<void> {
  return db.transaction(WORK_MS, async (sql) => {
    const insert = async (table: string, items: object[], onConflict = "DO NOTHING") =>
      items.length > 0 && sql(`${from(table)} ON CONFLICT ${onConflict}`, [JSON.stringify(items)]);
    const taken = await sql<TreeRow>(
      `${from("stored_trees")} ORDER BY root_ref ON CONFLICT (root_ref) DO UPDATE SET revision = excluded.revision
       WHERE old.erased_at IS NULL AND old.revision <= excluded.revision RETURNING root_ref, revision`,
      [JSON.stringify(trees)],
    );
    const revisions = new Map(taken.map(({ root_ref, revision }) => [root_ref, revision]));
    const kept = rows.filter(({ run }) => revisions.has(run.root_ref));
    const revised = kept.flatMap(({ run }) => (revisions.get(run.run_ref) ? run.run_ref : []));
    if (revised.length > 0) await sql("DELETE FROM $s.stored_terms WHERE run_ref = ANY($1)", [revised]);
    const change = "(run_ref) DO UPDATE SET fields = excluded.fields, tags = excluded.tags";
    await insert(
      "stored_runs",
      kept.map(({ run }) => run),
      change,
    );
    await insert(
      "stored_terms",
      kept.flatMap(({ terms }) => terms),
    );
    await insert(
      "stored_spend",
      kept.flatMap(({ spend }) => spend),
    );
    await insert("stored_setups", setups);
  });
}

/** Gives the ids of the runs that went. */
async function deleteRuns(sql: Sql, roots: string[]): Promise<string[]> {
  const rows = await sql<{ run_ref: string }>(
    `WITH gone AS (
       DELETE FROM $s.stored_runs WHERE run_ref = ANY($1) OR (parent_ref IS NOT NULL AND root_ref = ANY($1)) RETURNING run_ref
     ), terms AS (DELETE FROM $s.stored_terms WHERE run_ref = ANY(ARRAY(SELECT run_ref FROM gone))
     ), spend AS (DELETE FROM $s.stored_spend WHERE run_ref = ANY(ARRAY(SELECT run_ref FROM gone)))
     SELECT run_ref FROM gone`,
    [roots],
  );
  return rows.map(({ run_ref }) => run_ref);
}

/** Erases trees, also against copies that are on their way. Gives the ids of the runs that went. */
export async function eraseTrees(db: Database, roots: string[]): Promise<string[]> {
  const gone: string[][] = [];
  for (const rest = [...new Set(roots)].sort(); rest.length > 0; ) {
    const some = rest.splice(0, TREES_AT_ONCE);
    gone.push(
      await db.transaction(WORK_MS, async (sql) => {
        await sql(
          `INSERT INTO $s.stored_trees (root_ref, erased_at) SELECT unnest($1::text[]), now()
           ON CONFLICT (root_ref) DO UPDATE SET erased_at = now(), space = NULL, finished_at = NULL`,
          [some],
        );
        return deleteRuns(sql, some);
      }),
    );
  }
  return gone.flat();
}

/** Drops some of a space's trees that ended before a time. Gives whether there may be more. */
export function pruneTrees(db: Database, space: string, beforeMs: number): Promise<boolean> {
  return db.transaction(WORK_MS, async (sql) => {
    const trees = await sql<TreeRow>(
      `DELETE FROM $s.stored_trees WHERE root_ref = ANY(ARRAY(
         SELECT root_ref FROM $s.stored_trees WHERE space = $1 AND finished_at < $2 AND erased_at IS NULL
         ORDER BY finished_at LIMIT ${TREES_AT_ONCE} FOR UPDATE SKIP LOCKED
       )) RETURNING root_ref`,
      [space, new Date(beforeMs).toISOString()],
    );
    if (trees.length > 0)
      await deleteRuns(
        sql,
        trees.map(({ root_ref }) => root_ref),
      );
    return trees.length === TREES_AT_ONCE;
  });
}

export async function forgetErased(db: Database): Promise<void> {
  const old = `SELECT root_ref FROM $s.stored_trees WHERE erased_at < now() - interval '${ERASED_KEPT}'`;
  await db.read(
    `DELETE FROM $s.stored_trees WHERE root_ref = ANY(ARRAY(${old} LIMIT 100000 FOR UPDATE SKIP LOCKED))`,
    [],
    WORK_MS,
  );
}
