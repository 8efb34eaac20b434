-- @include engine/state/open
-- Format 1's first release keeps ticks and callbacks as BullMQ jobs, which go by each process's own clock.
-- This moves those that nobody is working on into the due set. Out: may there be more. Bound: 300 jobs.
local BATCH = 50
local hasMore = 0

-- Returns false while the process that added the job has yet to clear its item, since it would clear ours.
local function adopt(name, id, atMs)
  local job = base .. "side:" .. name .. ":" .. id
  local stored = call("HMGET", job, "data", "atm")
  local owner = name == "ticks" and stored[1] and cjson.decode(stored[1])
  local item = owner and "tick:" .. table.concat({ string.sub(id, 3), owner.space, owner.id }, SEP) or "callback:" .. id
  if call("ZSCORE", base .. "due", item) then return false end
  if owner then
    schedule(item, now)
  elseif call("EXISTS", base .. "delivery:" .. id) == 1 then
    call("HSET", base .. "delivery:" .. id, "attempts", stored[2] or 0)
    schedule(item, atMs)
  end
  call("DEL", job)
  hasMore = 1
  return true
end

for _, name in ipairs({ "ticks", "callbacks" }) do
  local queue = base .. "side:" .. name .. ":"
  local delayed = call("ZRANGE", queue .. "delayed", 0, BATCH - 1, "WITHSCORES")
  for i = 1, #delayed, 2 do
    if adopt(name, delayed[i], math.floor(delayed[i + 1] / 4096)) then call("ZREM", queue .. "delayed", delayed[i]) end
  end
  for _, list in ipairs({ queue .. "wait", queue .. "active" }) do
    for _, id in ipairs(call("LRANGE", list, 0, BATCH - 1)) do
      if call("EXISTS", queue .. id .. ":lock") == 0 and adopt(name, id, now) then call("LREM", list, 1, id) end
    end
  end
end
return hasMore
