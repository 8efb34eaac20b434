-- @include engine/runs/ending engine/runs/snapshot
-- Out: { is there more of its tree to stop, the snapshot }, or nil. Bound: one share of work.
local run = openRun(args.id)
if not run then return nil end
if not args.onlyIfWaitingFor or run.waiting == args.onlyIfWaitingFor then stop(run, "CANCELLED", "cancel") end
return { isCutShort and 1 or 0, not isCutShort and snapshot(run) }
