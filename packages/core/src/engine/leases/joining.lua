-- @include redis/content engine/budgets/reserving engine/budgets/batch-items engine/waits/awaiting
-- A call of the batch lane is reserved like any other, and then gathered with others in place of being sent.
local LONGEST_BATCH_MS = 25 * 3600000
-- An unsent request is a second copy of its prompt. A Redis that is nearly full holds only so much of those.
local UNSENT_BYTES_IF_FULL = 1000000

local function sendNow(id, batch)
  call("DEL", batch.gathering)
  batch.gathering = nil
  call("ZADD", batchesKey(batch), now, id)
end

-- A cancel covers a whole batch, so calls that are to be given up at about the same time are gathered together.
local function batchToJoin(run, joining, liveAt)
  local settings = joining.settings
  local isUrgent = liveAt and liveAt < now + LONGEST_BATCH_MS
  local spanMs = math.max(settings.gatherMs, settings.liveBeforeDeadlineMs / 3, 1)
  local key = base .. "gathering:" .. run.pool .. ":" .. (isUrgent and digits(liveAt / spanMs) or "") .. ":" .. joining.betas
  -- The provider may have refused a batch as too large.
  local maxBytes = math.min(settings.maxBytes, tonumber(call("GET", base .. "batch-max-bytes:" .. run.pool)) or math.huge)
  local id = call("GET", key)
  local batch = id and openBatch(id)
  if batch and batch.bytes + joining.bytes <= maxBytes then return id, batch end
  if batch then sendNow(id, batch) end
  id = joining.id
  batch = openBatch(id)
  batch.pool, batch.betas, batch.gathering = run.pool, joining.betas, key
  batch.size, batch.wanted, batch.bytes = 0, 0, 0
  call("SET", key, id)
  call("ZADD", batchesKey(batch), now + settings.gatherMs, id)
  return id, batch
end

local function joinBatch(run, plan, joining)
  local root = rootOf(run)
  local liveAt = root.deadline and root.deadline - joining.settings.liveBeforeDeadlineMs
  if not (run.lane and root.lane) or (liveAt and liveAt <= now) then
    run.lane = nil
    return { "live" }
  end
  if liveAt then call("ZADD", base .. "due", "LT", liveAt, goingLive(root)) end
  local shard = openShard()
  local function lacksRoom() return joining.isRedisFull and (shard.unsentBytes or 0) > UNSENT_BYTES_IF_FULL end
  if lacksRoom() then
    parkFor(run, "capacity", "memory", 0)
    return { "parked" }
  end
  if run.awaits == "memory" then
    signalLine(awaitedLine(run), 2)
    run.awaits = nil
  end
  local verdict = reserveCall(run, plan, true)
  if verdict[1] ~= "reserved" then return verdict end

  local id, batch = batchToJoin(run, joining, liveAt)
  local item = joining.call
  item.run, item.space, item.group, item.agent, item.rootAgent = refs[run], run.space, root.group, run.agent, run.rootAgent
  item.maxTokens, item.clampedBy, item.tokens, item.cost = verdict[2], verdict[3], run.callTokens, run.callCost
  item.prefix, item.at, item.bytes = joining.prefix.digest, now, joining.ownBytes
  local group = groupOf(run)
  if group then group.firstBatchAt = group.firstBatchAt or now end
  item.groupAt = group and group.firstBatchAt
  add(shard, "unsentBytes", item.bytes)
  call("HSET", itemsKey(id), joining.id, cjson.encode(item))
  call("RPUSH", base .. "batch-order:" .. id, joining.id)
  keepShared(item.prefix, contentAt(joining.prefix.content))
  storeContent(base .. "batch-body:" .. joining.id, joining.body)
  batch.size, batch.wanted, batch.bytes = batch.size + 1, batch.wanted + 1, batch.bytes + joining.bytes
  if batch.size >= joining.settings.maxRequests or lacksRoom() then sendNow(id, batch) end
  run.batch, run.batchItem = id, joining.id
  park(run, "batch")
  return { "parked" }
end
