-- A shard's totals, and the state of its pools. The cost follows the number of labels, not of runs.
-- Out: { totals, pools of { name, running, runnable, oldest wait in ms, due batches }, when each space and each model
-- was first seen }.
-- Bound: 100 spaces by 50 models, 100 agents, and the pools that have a label.
local pools = {}
for index, pool in ipairs(args.pools or call("ZRANGE", base .. "labels:pool", 0, -1)) do
  local runnable = base .. "runnable:" .. pool
  local oldest = tonumber(call("ZRANGE", runnable, 0, 0, "WITHSCORES")[2]) or now
  local running = tonumber(call("HGET", base .. "busy", pool)) or 0
  local batches = call("ZCOUNT", base .. "batches:" .. pool, "-inf", now)
  pools[index] = { pool, running, call("ZCOUNT", runnable, "-inf", now), math.max(now - oldest, 0), batches }
end
if args.pools then return { {}, pools, {}, {} } end
local function firstSeen(kind) return call("ZRANGE", base .. "labels:" .. kind, 0, -1, "WITHSCORES") end
return { call("HGETALL", base .. "totals"), pools, firstSeen("space"), firstSeen("model") }
