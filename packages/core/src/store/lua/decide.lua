-- @include asks snapshot
-- Records a person's decision on one call, and wakes the run.
-- In: id, callId, entry (which ask of that call was seen), decision, item. Out: { status, snapshot }, or nil.
local run = openRun(args.id)
if not run then return nil end

local function decide()
  local ask = readAsks(run)[args.callId]
  if not ask then return "ended" end
  if ask.entry ~= args.entry then return "conflict" end
  if ask.decision then return ask.decision == args.decision and "decided" or "conflict" end
  if ask.expiresAt and ask.expiresAt <= now then stop(run, "REFUSED", "expired") end
  markIfPastDeadline(run)
  if run.stop then return "ended" end

  ask.decision = args.decision
  writeAsk(run, args.callId, ask)
  postToInbox(run, ARGV[args.item])
  refreshAsks(run)
  if run.waiting == "approval" or run.waiting == "tool-outcome" then wake(run) end
  return "decided"
end

return { decide(), snapshot(run) }
