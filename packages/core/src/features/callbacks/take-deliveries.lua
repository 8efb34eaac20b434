-- Takes deliveries that are due, as far as their hosts have room. Each comes up again if its sender dies.
-- Out: { { id, host } for each, ms until the next is due or false }. Bound: 50 hosts and 100 deliveries.
local function firstAt(key) return tonumber(call("ZRANGE", key, 0, 0, "WITHSCORES")[2]) end

local taken, outbox = {}, base .. "outbox"
for _, host in ipairs(call("ZRANGEBYSCORE", outbox, "-inf", now, "LIMIT", 0, 50)) do
  if #taken == args.most then break end
  local line, sending = base .. "outbox:line:" .. host, base .. "outbox:sending:" .. host
  call("ZREMRANGEBYSCORE", sending, "-inf", now)
  local room = math.max(args.perHost - call("ZCARD", sending), 0)
  local ids = call("ZRANGEBYSCORE", line, "-inf", now, "LIMIT", 0, math.min(room, args.most - #taken))
  for _, id in ipairs(ids) do
    call("ZADD", line, now + args.forMs, id)
    call("ZADD", sending, now + args.forMs, id)
    taken[#taken + 1] = { id, host }
  end
  local nextAt = firstAt(#ids == room and sending or line)
  if nextAt then call("ZADD", outbox, math.max(nextAt, now), host) else call("ZREM", outbox, host) end
end
local nextAt = firstAt(outbox)
return { taken, nextAt and math.max(nextAt - now, 0) or false }
