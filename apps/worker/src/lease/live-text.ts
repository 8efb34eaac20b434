import type { Model } from "@runlease/core/agent";
import { publishDelta } from "@runlease/core/engine";
import type { Store } from "@runlease/core/redis";
import type { RunLease } from "./lease.js";

/** The model, publishing its text while someone watches the run. One who joins late gets it from the start. */
export function withLiveText(model: Model, store: Store, lease: RunLease): Model {
  const { job, fields } = lease.writer;
  let calls = 0;
  return {
    countTokens: (prompt, signal) => model.countTokens(prompt, signal),
    call(prompt, call) {
      if (call.isAside) return model.call(prompt, call);
      const about = { call: `${fields.epoch}.${++calls}`, entries: lease.writer.sequence };
      let text = "";
      let published = 0;
      const publish = () => {
        if (published === text.length || !lease.isLive()) return;
        publishDelta(store, job.shard, job.runRef, {
          ...about,
          offset: published,
          text: text.slice(published),
        });
        published = text.length;
      };
      lease.onWatcher = () => {
        published = 0;
        publish();
      };
      const onText = (delta: string) => {
        text += delta;
        if (lease.watchedUntilMs > 0 && lease.watchedUntilMs > performance.now()) publish();
      };
      return model.call(prompt, Object.assign({}, call, { onText })).finally(() => {
        lease.onWatcher = undefined;
      });
    },
  };
}
