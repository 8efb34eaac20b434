-- @include redis/content engine/state/summary
-- Stores the summary of a run that a script or an older release ended.
-- Bound: one summary.
local run = openRun(args.id)
if run and ENDED[run.state] and not run.summarised then keepSummary(run, contentAt(args.summary)) end
