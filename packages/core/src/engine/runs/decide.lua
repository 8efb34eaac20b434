-- @include redis/content engine/waits/asks engine/runs/ending engine/runs/snapshot
-- Records a person's decision on one call, and wakes the run.
-- Out: { status, snapshot }, or nil. Bound: 100 asks, and one share of work.
local run = openRun(args.id)
if not run then return nil end

local function decide()
  local ask = readAsks(run)[args.callId]
  if not ask then return "ended" end
  if (ask.kind == "answer" and ask.entry[1] or ask.entry) ~= args.entry then return "asked-again" end
  if ask.decision then return "repeated" end
  if ask.expiresAt and ask.expiresAt <= now then stop(run, "REFUSED", "expired") end
  markIfToStop(run)
  if run.stop then return "ended" end

  ask.decision = args.decision
  writeAsk(run, args.callId, ask)
  refreshAsks(run)
  signal(run, "decision", contentAt(args.item))
  return "decided"
end

return { decide(), snapshot(run) }
