-- @include engine/state/open
-- A run's callbacks are a hash from digest to content. A delivery is a copy of one with what it is to report,
-- so that it outlives the run. It is listed as due until it is in the outbox, and lapses if nobody sends it.
local LAPSE_MS = 3 * 86400000

local function deliver(run, digest, target)
  local isEnded = ENDED[run.state]
  local id = table.concat({ refs[run], isEnded and "end" or run.entries, digest }, "_")
  local event = { runRef = refs[run], space = run.space, digest = digest, state = run.state, atMs = run.since }
  event.user = run.user
  if isEnded then
    event.errorCode = run.stop
  else
    event.rootRef = run.root
    event.waiting = { kind = run.waiting, untilMs = run.wakeAt, from = run.turnAt or 0, to = run.entries }
    event.waiting.asks = call("HGETALL", runKey("asks", run))
  end
  call("HSET", base .. "delivery:" .. id, "event", cjson.encode(event), "target", target)
  workLeft = workLeft - 0.2 - #target / 50000
  schedule("callback:" .. id, now)
  schedule("lapse:" .. id, now + LAPSE_MS)
end

-- Reports that the run has just finished, or begun to wait for a person. A child's wait goes to its root's callbacks.
local function callBack(run)
  local root = run.root and openRun(run.root) or run
  local flat = root.callbacks and call("HGETALL", runKey("callbacks", root)) or {}
  for i = 1, #flat, 2 do deliver(run, flat[i], flat[i + 1]) end
end

-- Returns whether the run did not have it yet.
local function keepCallback(run, digest, target)
  if call("HSETNX", runKey("callbacks", run), digest, target) == 0 then return false end
  add(run, "callbacks", 1)
  add(run, "callbackBytes", #target)
  return true
end
