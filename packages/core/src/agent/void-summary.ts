import { stillCovers } from "../journal/recap.js";
import { checkpointOf, replay } from "../journal/state.js";
import type { Activation } from "./activation.js";
import { tokensIn, unbound } from "./prompt-view.js";

/** Whether the run's own summary also tells of a run of its conversation that has been deleted since. */
export const hasVoidSummary = ({ state: { compacted }, context }: Activation) =>
  compacted?.recap?.own !== undefined && !stillCovers(compacted.recap, context.earlier.ids);

/** Puts the run's whole transcript back in the summary's place. If that does not fit, it is summarised anew. */
export async function undoSummary(agent: Activation): Promise<void> {
  const { journal, lookups, models } = agent;
  await journal.commit();
  const messages = unbound(replay(await lookups.journal(journal.length)).messages);
  journal.append({
    type: "compaction",
    kind: "shed",
    thread: agent.newThread,
    tokensBefore: agent.state.estimated?.tokens ?? 0,
    tokensAfter: tokensIn(messages),
    model: models.current,
    context: { messages },
    checkpoint: checkpointOf(agent.state),
  });
}
