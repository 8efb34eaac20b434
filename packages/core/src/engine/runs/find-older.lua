-- @include engine/state/open
-- Moves the shard's `indexed` past the runs that are in the newer indexes, as far as the first that are not.
-- Out: { those runs, the order that is reached, the last order, unscanned or false, scannedAt }.
-- Bound: 500 runs looked at, and 50 found.
local shard, ids = openShard(), {}
if shard.indexed ~= shard.order then
  shard.unscanned = now
  local from = "(" .. digits(shard.indexed or 0)
  local page = call("ZRANGEBYSCORE", base .. "index:all", from, "+inf", "WITHSCORES", "LIMIT", 0, 500)
  for i = 1, #page, 2 do
    local state, isIndexed = unpack(call("HMGET", base .. "run:" .. page[i], "state", "isIndexed"))
    if state and not isIndexed then ids[#ids + 1] = page[i] end
    if #ids == 0 then shard.indexed = tonumber(page[i + 1]) end
    if #ids == 50 then break end
  end
  if #ids == 0 and #page < 1000 then shard.indexed = shard.order end
end
return { ids, digits(shard.indexed or 0), digits(shard.order or 0), shard.unscanned or false, shard.scannedAt or 0 }
