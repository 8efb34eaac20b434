-- @include engine/state/open
-- Removes a BullMQ queue that nobody reads, with its stale jobs. Returns false if some are left for next time.
local function dropQueue(name)
  local queue = base .. "queue:" .. name .. ":"
  for _, kind in ipairs({ "prioritized", "delayed", "wait", "active" }) do
    local isList = kind == "wait" or kind == "active"
    repeat
      if workLeft <= 0 then return false end
      local id = isList and call("LPOP", queue .. kind) or not isList and call("ZPOPMIN", queue .. kind)[1]
      if id then call("DEL", queue .. id) end
      workLeft = workLeft - 0.1
    until not id
  end
  for _, kind in ipairs({ "id", "pc", "meta", "events", "marker", "stalled" }) do call("DEL", queue .. kind) end
  return true
end
