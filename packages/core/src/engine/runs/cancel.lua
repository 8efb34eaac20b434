-- @include engine/runs/ending engine/runs/snapshot
-- Out: the snapshot, or nil.
local run = openRun(args.id)
if not run then return nil end
stop(run, "CANCELLED", "cancel")
return snapshot(run)
