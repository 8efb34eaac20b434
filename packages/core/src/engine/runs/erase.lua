-- @include engine/runs/erasing engine/state/sessions
-- Erases a finished run with its descendants, and its part of any conversation.
-- Out: "erased", "partly", "live", "child", or nil. Bound: one share of work.
local run = openRun(args.id)
if not run then return nil end
if not ENDED[run.state] then return "live" end
if run.parent then return "child" end
if run.inSession then
  dropExchange(run.space, run.session, args.id)
  unlistIfEmpty(run.space, run.session)
end
return deleteTree(run) and "erased" or "partly"
