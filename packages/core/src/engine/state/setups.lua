-- Runs with the same system prompt and tools share one copy, which goes with the last of them.
local function leaveSetup(run)
  local key = run.setup and base .. "setup:" .. run.setup
  if key and call("HINCRBY", key, "users", -1) <= 0 then call("DEL", key) end
end

local function keepSetup(run, digest, content)
  local key = base .. "setup:" .. digest
  if call("HINCRBY", key, "users", 1) == 1 then call("HSET", key, "content", content) end
  leaveSetup(run)
  run.setup = digest
end
