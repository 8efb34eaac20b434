-- What runs have in common is stored once under its digest, and goes with the last of them: a system prompt with its
-- tools, the large parts of a request, and the start of a prompt that waits for a batch.
local function leaveShared(digest)
  local key = base .. "setup:" .. digest
  if call("HINCRBY", key, "users", -1) <= 0 then call("DEL", key) end
end

local function keepShared(digest, content)
  local key = base .. "setup:" .. digest
  if call("HINCRBY", key, "users", 1) == 1 then call("HSET", key, "content", content) end
end

local function leaveSetup(run)
  if run.setup then leaveShared(run.setup) end
end

local function keepSetup(run, digest, content)
  keepShared(digest, content)
  leaveSetup(run)
  run.setup = digest
end
