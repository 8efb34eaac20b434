-- @include redis/pieces engine/state/summary engine/state/tags
-- What a record is made from: see Snapshot. A run that waits for a person or a tool has said why in its last entry.
local function snapshot(run)
  local saysWhy = run.parked and ((run.asks or 0) > 0 or run.waiting == "worker")
  local lastEntry, summary = saysWhy and call("LINDEX", runKey("journal", run), -1), readSummary(run)
  bytesLeft = bytesLeft - #(lastEntry or "") - #(summary or "")
  local tags = readTags(run)
  bytesLeft = bytesLeft - #table.concat(tags)
  return {
    refs[run],
    cjson.encode(fieldsOf(run)),
    readText(runKey("request", run)),
    lastEntry or false,
    run.asks and call("HGETALL", runKey("asks", run)) or {},
    isLeased(run) and now + math.max(call("PTTL", lockKey(run)), 0) or 0,
    -- cjson keeps 14 digits, and this is the one number that has more.
    digits(run.order),
    summary or false,
    tags,
  }
end
