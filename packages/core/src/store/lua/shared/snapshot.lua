-- @include runs
-- All that a record is made from: { id, fields as JSON, request, journal entries, asks, lease end }.
-- The entries are those since the last turn, and only when the record shows something of them.
local function snapshot(run)
  local entries = {}
  if ENDED[run.state] or (run.asks or 0) > 0 or run.waiting == "worker" then
    entries = call("LRANGE", runKey("journal", run), not run.doubts and run.turnAt or 0, -1)
  end
  local fields = {}
  for name, value in pairs(run) do fields[name] = value end
  -- cjson keeps 14 digits, and this is the one number that has more.
  fields.order = digits(run.order)
  return {
    refs[run],
    cjson.encode(fields),
    call("GET", runKey("request", run)),
    entries,
    run.asks and call("HGETALL", runKey("asks", run)) or {},
    isLeased(run) and now + math.max(call("PTTL", lockKey(run)), 0) or 0,
  }
end
