-- @include engine/state/open
-- Trees that the archive lacks are in two sorted sets: by since when, and by when a copy is next to be tried.
local function listForCopy(ref)
  call("ZADD", base .. "archive:backlog", "NX", now, ref)
  call("ZADD", base .. "archive:next", "NX", now, ref)
end

local function unlistForCopy(ref)
  call("ZREM", base .. "archive:backlog", ref)
  call("ZREM", base .. "archive:next", ref)
end

-- For a change to what a finished root's record shows, or is found by.
local function revise(run)
  if not ENDED[run.state] or run.isErasing then return end
  run.isCopied = nil
  add(run, "revision", 1)
  if openShard().archives then listForCopy(refs[run]) end
end
