-- @include engine/dispatch/queues engine/runs/ending
-- Keeps a worker and its toolset registered, and looks after the pool's runs that wait for tools. Only a live
-- worker runs this, so such a run never fails while no worker is up.
-- Out: { is there more to do, has the pool any batch }. Bound: 200 workers that have gone, and one share of work.
local BATCH = 200
local tools = base .. "toolset:" .. args.toolset

for _, gone in ipairs(call("ZRANGEBYSCORE", base .. "workers", "-inf", now, "LIMIT", 0, BATCH)) do
  call("HDEL", base .. "workers:info", gone)
  call("ZREM", base .. "workers", gone)
end
call("ZADD", base .. "workers", now + args.ttlMs, args.runner)
call("HSET", base .. "workers:info", args.runner, args.info)
if not args.isServing then return { 0, 0 } end

local function serve(pool)
  local toolsets, changedKey = base .. "toolsets:" .. pool, base .. "toolsets-changed:" .. pool
  if (tonumber(call("ZSCORE", toolsets, args.toolset)) or 0) < now then
    for _, name in ipairs(args.tools) do call("SADD", tools, name) end
    call("SET", changedKey, now)
  end
  -- Made-up pools can use up the labels that callers get, and never a worker's.
  call("ZADD", base .. "labels:pool", "NX", now, pool)
  call("ZADD", toolsets, "GT", now + args.ttlMs, args.toolset)

  -- Runs that were sent to workers who have all gone return to the pool's own queue.
  for _, gone in ipairs(call("ZRANGEBYSCORE", toolsets, "-inf", now, "LIMIT", 0, 5)) do
    local stranded = call("SRANDMEMBER", base .. "routed:" .. gone, math.max(math.floor(workLeft), 1))
    for _, id in ipairs(stranded) do
      local run = openRun(id)
      if call("EXISTS", lockKey(run)) == 0 then wake(run) end
    end
    workLeft = workLeft - #stranded / 2
    if #stranded == 0 and dropQueue(gone) then
      call("ZREM", toolsets, gone)
      call("DEL", base .. "toolset:" .. gone)
    end
  end

  -- A run that parked before the newest toolset came tries again. One that parked since has only its grace.
  local changedAt = tonumber(call("GET", changedKey)) or 0
  local upTo = math.max(changedAt, now - args.graceMs)
  local unrouted = base .. "unrouted:" .. pool
  local waiting = call("ZRANGEBYSCORE", unrouted, "-inf", upTo, "WITHSCORES", "LIMIT", 0, BATCH)
  for i = 1, #waiting, 2 do
    if workLeft <= 0 then break end
    workLeft = workLeft - 0.5
    local run = openRun(waiting[i])
    if run.waiting == "worker" then
      if tonumber(waiting[i + 1]) <= changedAt then signal(run, "turn") else stop(run, "INVALID_INPUT", "unrouted") end
    end
  end

  local pinned = base .. "pinned:" .. pool
  for _, id in ipairs(call("ZRANGEBYSCORE", pinned, "-inf", changedAt, "LIMIT", 0, BATCH)) do
    if workLeft <= 0 then break end
    workLeft = workLeft - 0.5
    call("ZREM", pinned, id)
    local run = openRun(id)
    if run and run.waiting == "worker" then signal(run, "turn") end
  end
end

for _, pool in ipairs(args.pools) do serve(pool) end
return { workLeft <= 0 and 1 or 0, call("EXISTS", base .. "batches:" .. args.pools[#args.pools]) }
