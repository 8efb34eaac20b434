-- @include engine/state/archiving
-- Says what became of trees that were taken. One that has changed since it was read is to be copied again.
-- Bound: 100 trees.
local LONGEST_PAUSE_MS = 60000
for _, tree in ipairs(args.trees) do
  local run = openRun(tree.id)
  if not run or run.isErasing then
    unlistForCopy(tree.id)
  elseif (run.revision or 0) == tree.revision then
    unlistForCopy(tree.id)
    run.isCopied = 1
    if run.isOverdue then schedule(erasureOf(run), now) end
  else
    -- One that keeps failing is tried less and less often.
    local waitedMs = now - (tonumber(call("ZSCORE", base .. "archive:backlog", tree.id)) or now)
    local pauseMs = tree.hasFailed and math.min(1000 + math.floor(waitedMs / 4), LONGEST_PAUSE_MS) or 0
    call("ZADD", base .. "archive:next", "XX", now + pauseMs, tree.id)
  end
end
