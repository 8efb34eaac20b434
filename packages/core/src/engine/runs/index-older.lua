-- @include engine/state/tags engine/state/sessions
-- Puts runs of an older release into the indexes that it lacks. Bound: 50 runs.
for _, found in ipairs(args.runs) do
  local run = openRun(found.id)
  if run then
    run.isIndexed, run.user = 1, run.user or found.user
    if run.user then call("ZADD", termIndex(run.user), run.order, found.id) end
    if run.session then
      listSession(run.space, run.session, run.user, run.since)
      unlistIfEmpty(run.space, run.session)
    end
  end
end
