-- @include engine/state/open
-- Says that someone is watching a run, so that its changes and its text are published.
-- Bound: one run.
local run = openRun(args.id)
if not run or ENDED[run.state] then return nil end
run.watchedUntil = math.max(run.watchedUntil or 0, now + args.forMs)
if run.runner then publish(base .. "runner:" .. run.runner, "watch " .. args.id) end
