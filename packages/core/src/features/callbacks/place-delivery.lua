-- @include engine/state/open
-- The outbox has a line for each host, so that one which does not answer delays only its own deliveries.
-- This puts a delivery in its line, at first or after an attempt, or ends it. Out: was it there. Bound: one delivery.
local key = base .. "delivery:" .. args.id
local isThere = call("EXISTS", key)
local host = call("HGET", key, "host") or args.host
local line = host and base .. "outbox:line:" .. host

if args.action == "add" then
  if isThere == 0 then return 0 end
  call("HSET", key, "host", host)
  call("ZADD", line, "NX", now, args.id)
  publish(base .. "outbox", "")
elseif args.action == "retry" and isThere == 1 then
  call("HSET", key, "attempts", args.attempts)
  call("ZADD", line, now + args.delayMs, args.id)
else
  call("DEL", key)
  unschedule("lapse:" .. args.id)
  if line then call("ZREM", line, args.id) end
end

if not host then return isThere end
if args.action ~= "add" then call("ZREM", base .. "outbox:sending:" .. host, args.id) end
if call("EXISTS", line) == 1 then call("ZADD", base .. "outbox", now, host) else call("ZREM", base .. "outbox", host) end
return isThere
