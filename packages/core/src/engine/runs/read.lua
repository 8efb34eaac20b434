-- @include engine/runs/snapshot
-- Out: { snapshot, entries, setup, files }, or nil.
local run = openRun(args.id)
if not run then return nil end
return {
  snapshot(run),
  args.journalFrom and call("LRANGE", runKey("journal", run), args.journalFrom, -1) or {},
  args.wantsPrompt and run.setup and call("HGET", base .. "setup:" .. run.setup, "content") or false,
  args.wantsPrompt and call("GET", runKey("files", run)) or false,
}
