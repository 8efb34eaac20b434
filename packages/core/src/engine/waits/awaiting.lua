-- @include engine/waits/waits
-- Lines for what workers have too little of: a model's quota, a tool server's calls. A worker that has some to
-- spare wakes the next runs. In case none does, the due set wakes one now and then, to go and look.
local LOOK_AGAIN_MS, LONGEST_UNSEEN_MS = 1000, 30000
local CLASS, NEWCOMERS = 3e15, 1e15

-- Runs that are under way or have had their turn go first, oldest first. For the rest, spaces take turns.
local function placeIn(line, run, hasWaited)
  local class = run.priority * CLASS
  if run.turns or hasWaited then return class + math.floor(run.order / 64) end
  local first = class + NEWCOMERS
  local head = call("ZRANGEBYSCORE", base .. line, first, first + NEWCOMERS, "WITHSCORES", "LIMIT", 0, 1)[2]
  local field = run.priority .. ":" .. run.space
  local place = math.max(tonumber(head) or first, tonumber(call("HGET", base .. "last-" .. line, field)) or 0) + 1
  call("HSET", base .. "last-" .. line, field, place)
  return place
end

-- `forMs` is how long it is known that there will be none, or 0.
local function parkFor(run, kind, resource, forMs)
  local hasWaited = run.awaits == resource
  park(run, kind, nil, forMs > 0 and now + forMs or nil)
  run.awaits = resource
  local line = awaitedLine(run)
  call("ZADD", base .. line, placeIn(line, run, hasWaited), refs[run])
  if forMs > 0 then return schedule(line, now + math.min(forMs, LONGEST_UNSEEN_MS)) end
  call("ZADD", base .. "due", "LT", now + LOOK_AGAIN_MS, line)
end

local function sendScout(line)
  signalLine(line, 1, rankIfNew)
  if call("EXISTS", base .. line) == 1 then return schedule(line, now + LOOK_AGAIN_MS) end
  call("DEL", base .. "last-" .. line)
end
