-- Out: what each live worker last said of itself.
-- Bound: the live workers.
local workers = {}
for _, runner in ipairs(call("ZRANGEBYSCORE", base .. "workers", now, "+inf")) do
  workers[#workers + 1] = call("HGET", base .. "workers:info", runner) or nil
end
return workers
