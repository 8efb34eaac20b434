-- @include engine/state/summary

-- The entries since the last turn, or all of them if an earlier call's outcome is unknown.
local function lastEntries(run)
  return call("LRANGE", runKey("journal", run), not run.doubts and run.turnAt or 0, -1)
end

-- All that a record is made from: see Snapshot. Entries are read only where no summary has what the record shows.
local function snapshot(run)
  local entries, descendants, summary = {}, {}, readSummary(run)
  local lacksSummary = ENDED[run.state] and not summary
  if lacksSummary or (run.asks or 0) > 0 or run.waiting == "worker" then entries = lastEntries(run) end
  if lacksSummary and run.doubted then
    for index, id in ipairs(call("LRANGE", runKey("doubted", run), 0, -1)) do
      descendants[index] = { id, lastEntries(openRun(id)) }
    end
  end
  return {
    refs[run],
    cjson.encode(fieldsOf(run)),
    call("GET", runKey("request", run)),
    entries,
    run.asks and call("HGETALL", runKey("asks", run)) or {},
    isLeased(run) and now + math.max(call("PTTL", lockKey(run)), 0) or 0,
    descendants,
    -- cjson keeps 14 digits, and this is the one number that has more.
    digits(run.order),
    summary or false,
  }
end
