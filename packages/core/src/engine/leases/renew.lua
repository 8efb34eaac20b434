-- Extends a worker's locks, and tells it what a lost push would have.
-- Out: for each, { "lost" | "stop" | "held", ms still watched }.
-- Bound: 500 leases.
local results = {}
for index, lease in ipairs(args.leases) do
  local run = call("HMGET", base .. "run:" .. lease.id, "epoch", "stop", "watchedUntil")
  if call("GET", lease.lock) ~= lease.token or tonumber(run[1]) ~= lease.epoch then
    results[index] = { "lost", 0 }
  else
    call("PEXPIRE", lease.lock, args.leaseMs)
    results[index] = { run[2] and "stop" or "held", math.max((tonumber(run[3]) or 0) - now, 0) }
  end
end
return results
