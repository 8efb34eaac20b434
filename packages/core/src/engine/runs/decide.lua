-- @include engine/waits/asks engine/runs/ending engine/runs/snapshot
-- Records a person's decision on one call, and wakes the run.
-- Out: { status, snapshot, inbox, journal }, or nil. With "repeated", one of the last two holds the earlier decision.
local run = openRun(args.id)
if not run then return nil end

local function decide()
  local ask = readAsks(run)[args.callId]
  if not ask then return "ended" end
  if ask.entry ~= args.entry then return "asked-again" end
  if ask.decision then return "repeated" end
  if ask.expiresAt and ask.expiresAt <= now then stop(run, "REFUSED", "expired") end
  markIfPastDeadline(run)
  if run.stop then return "ended" end

  ask.decision = args.decision
  writeAsk(run, args.callId, ask)
  refreshAsks(run)
  signal(run, "decision", ARGV[args.item])
  return "decided"
end

local status = decide()
local function since(kind, from) return status == "repeated" and call("LRANGE", runKey(kind, run), from, -1) or {} end
return { status, snapshot(run), since("inbox", 0), since("journal", args.entry) }
