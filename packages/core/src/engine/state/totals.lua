-- The fleet's totals, kept by the same writes as the journal.
local totalsKey = base .. "totals"
local function count(amount, ...) call("HINCRBY", totalsKey, table.concat({ ... }, SEP), amount) end

-- A metric label, or "other" once the kind has as many as it may. Each is scored by when it was first seen,
-- so that a scrape can keep the fleet's earliest over all shards.
local function boundedLabel(kind, value, limit)
  local key = base .. "labels:" .. kind
  if call("ZSCORE", key, value) then return value end
  if call("ZCARD", key) >= limit then return "other" end
  call("ZADD", key, now, value)
  return value
end

local function countAgent(amount, total, agent, ...) count(amount, total, boundedLabel("agent", agent, 100), ...) end

-- A day of history by the minute, for the inspector's charts.
local function countMinute(field, amount)
  local key = base .. "minute:" .. math.floor(now / 60000)
  if call("HINCRBY", key, field, amount) == amount then call("EXPIRE", key, 90000) end
end
