-- @include engine/waits/waits
-- The calls that wait for a person. Each is { kind, askedAt, expiresAt?, entry, decision? } under its id.

local function readAsks(run)
  local asks, flat = {}, call("HGETALL", runKey("asks", run))
  for i = 1, #flat, 2 do asks[flat[i]] = cjson.decode(flat[i + 1]) end
  return asks
end

local function writeAsk(run, callId, ask) call("HSET", runKey("asks", run), callId, cjson.encode(ask)) end

-- Brings the pending list and the expiry timer into line with the open asks. Returns the first expiry.
local function refreshAsks(run)
  local pending, expiresAt = 0, nil
  for _, ask in pairs(readAsks(run)) do
    if not ask.decision then
      pending = pending + 1
      if ask.expiresAt then expiresAt = math.min(ask.expiresAt, expiresAt or math.huge) end
    end
  end
  run.asks = pending
  listApproval(run, pending > 0)
  if expiresAt then schedule("expiry:" .. refs[run], expiresAt) else unschedule("expiry:" .. refs[run]) end
  return expiresAt
end

-- A call that is still open keeps its first time limit.
local function openAsks(run, calls, timeoutMs)
  local asks = readAsks(run)
  -- Their decisions are in the journal by now.
  for callId, ask in pairs(asks) do
    if ask.decision then call("HDEL", runKey("asks", run), callId) end
  end
  for _, asked in ipairs(calls) do
    local ask = asks[asked.callId]
    if not ask or ask.decision then
      ask = { kind = asked.kind, askedAt = now, expiresAt = timeoutMs and now + timeoutMs, entry = run.entries }
      -- An older release would take an answer unchecked, and not wake the run. It refuses one whose entry is a list.
      if ask.kind == "answer" then ask.entry = { ask.entry } end
      writeAsk(run, asked.callId, ask)
    end
  end
  return refreshAsks(run)
end
