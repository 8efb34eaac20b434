-- @include engine/state/archiving engine/state/totals
-- Takes the archive's work that is due. A tree comes up again if its copier dies.
-- Out: { now, trees to copy, are there deleted trees, { space, retention } to prune, is a sweep due }, or nil if the
-- shard has no archive. Bound: 100 trees, 10 spaces and 200 runs swept.
local LONGEST_PRUNE_MS, SWEPT_AT_ONCE = 3600000, 200
local shard = openShard()
if not shard.archives then return nil end

-- Runs that ended before there was an archive, or that an older release ended, are on no list, and are looked for.
local function unlistedEnds()
  local fields = {}
  for index, ending in ipairs(args.endings) do fields[index] = "finished" .. SEP .. ending end
  local ends = -(shard.ends or 0)
  for _, stored in ipairs(call("HMGET", totalsKey, unpack(fields))) do ends = ends + (tonumber(stored) or 0) end
  return ends
end

local function adopt(id)
  local state, parent, isCopied = unpack(call("HMGET", base .. "run:" .. id, "state", "parent", "isCopied"))
  if not ENDED[state] or parent then return end
  if not isCopied then listForCopy(id) end
  local erasedAt = call("ZSCORE", base .. "due", "erase:" .. id)
  if not erasedAt then return end
  unschedule("erase:" .. id)
  schedule("forget:" .. id, erasedAt)
end

local function sweep()
  if not shard.sweepAfter then
    local ends = unlistedEnds()
    if ends == shard.sweptFor or now < (shard.sweepAt or 0) then return end
    shard.sweepFor, shard.sweepAfter = ends, 0
  end
  local all = base .. "index:all"
  local page = call("ZRANGEBYSCORE", all, "(" .. digits(shard.sweepAfter), "+inf", "WITHSCORES", "LIMIT", 0, SWEPT_AT_ONCE)
  for i = 1, #page, 2 do adopt(page[i]) end
  shard.sweepAfter = #page == SWEPT_AT_ONCE * 2 and tonumber(page[#page]) or nil
  -- The more there is to look through, the longer the rest.
  if not shard.sweepAfter then shard.sweptFor, shard.sweepAt = shard.sweepFor, now + math.floor(call("ZCARD", all) / 10) end
end

sweep()
local ids = call("ZRANGEBYSCORE", base .. "archive:next", "-inf", now, "LIMIT", 0, args.most)
for _, id in ipairs(ids) do call("ZADD", base .. "archive:next", now + args.forMs, id) end

local spaces, pruning = {}, base .. "archive:pruning"
for _, name in ipairs(call("ZRANGEBYSCORE", pruning, "-inf", now, "LIMIT", 0, 10)) do
  local keptMs = openSpace(name).archiveRetentionMs
  if keptMs then
    call("ZADD", pruning, now + math.min(math.max(math.floor(keptMs / 10), 1000), LONGEST_PRUNE_MS), name)
    spaces[#spaces + 1] = { name, keptMs }
  else
    call("ZREM", pruning, name)
  end
end
return { now, ids, call("EXISTS", base .. "archive:deleted"), spaces, shard.sweepAfter and 1 or 0 }
