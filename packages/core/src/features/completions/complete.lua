-- @include redis/content engine/waits/asks engine/waits/completions
-- Keeps a deferred call's outcome, and wakes its run.
-- Out: "completed", "repeated", "different", "late", "ended", or nil. Bound: one outcome and 100 asks.
local key = completionKey(args.digest)
local id, callId, sum, closed, expiresAt = unpack(call("HMGET", key, "run", "call", "sum", "closed", "expiresAt"))
local run = id and openRun(id)
if not run then return nil end
if sum then return sum == args.sum and "repeated" or "different" end
if closed or (expiresAt and tonumber(expiresAt) <= now) then return "late" end
if not ENDED[run.state] then markIfToStop(run) end
if run.stop or ENDED[run.state] then
  -- The sender may not ask again, so a retry must not simply go on waiting.
  call("HSET", key, "missed", 1)
  return "ended"
end

-- A person may have been asked what became of the call, as after a crash while it was being started.
local ask = run.asks and readAsks(run)[callId]
if ask and (ask.decision == "resolve" or ask.decision == "deny") then return "late" end
call("HSET", key, "sum", args.sum, "outcome", contentAt(args.outcome))
local isAnswered = ask and not ask.decision
if isAnswered then
  ask.decision = "completion"
  writeAsk(run, callId, ask)
  refreshAsks(run)
end
signal(run, isAnswered and "decision" or "completion", '{"type":"completed"}')
return "completed"
