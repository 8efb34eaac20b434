import type { RunRecord } from "runlease";
import type { Evidence, Violation } from "./evidence.js";
import { groupBy, sum } from "./evidence.js";

const tokensOf = ({ usage = {} }: RunRecord) => (usage.inputTokens ?? 0) + (usage.outputTokens ?? 0);

/** Each run of a finished tree has one row, and no other has any. Their tokens add up, so none counts twice. */
export function* archivedOnce({
  records,
  superseded,
  ticks,
  erased,
  archived,
}: Evidence): Generator<Violation> {
  const rule = "archived once";
  const all = new Map(
    [...records, ...superseded.map(({ record }) => record), ...ticks].map((run) => [run.runRef, run]),
  );
  const rootOf = (run: RunRecord): RunRecord => (run.parentRef ? rootOf(all.get(run.parentRef)!) : run);
  const [rows, gone] = [groupBy(archived, ({ runRef }) => runRef), new Set(erased)];
  const retried = new Set(superseded.map(({ record }) => record.task?.split("/")[0]));

  for (const [rootRef, tree] of groupBy([...all.values()], (run) => rootOf(run).runRef)) {
    const root = all.get(rootRef!)!;
    const isKept = Boolean(root.outcome) && !gone.has(root.runRef);
    for (const { runRef, state } of tree) {
      const states = rows.get(runRef)?.map((row) => row.state) ?? [];
      // The evidence gives a retry its predecessor's finished children, which are archived with that tree.
      const isEither = retried.has(root.task) && runRef !== rootRef && states.length <= 1;
      if (states.join() !== (isKept ? state : "") && !isEither)
        yield {
          rule,
          detail: `${runRef} is ${isKept ? state : "not to be kept"}, and its rows say [${states}]`,
        };
    }
    const tokens = sum(tree.flatMap(({ runRef }) => rows.get(runRef) ?? []).map((row) => row.tokens));
    if (isKept && !retried.has(root.task) && tokens !== tokensOf(root))
      yield { rule, detail: `${root.task} used ${tokensOf(root)} tokens, and its rows give ${tokens}` };
  }
  for (const runRef of rows.keys())
    if (!all.has(runRef!)) yield { rule, detail: `${runRef} is archived, and is no run` };
}
