-- @include engine/runs/creating
-- Deleting finished runs. A conversation keeps a run's content for as long as it holds that exchange.

local function eraseContent(id)
  call("UNLINK", base .. "request:" .. id, base .. "journal:" .. id, base .. "files:" .. id)
end

local function leaveGroup(run, group)
  local index, key = ownedKey("index:group", run.space, group), ownedKey("group", run.space, group)
  call("ZREM", index, refs[run])
  add(open(key), run.state, -1)
end

-- Erases a run with its descendants, and returns how many runs that was.
local function eraseTree(run)
  local id, erased = refs[run], 1
  for _, childId in ipairs(call("ZRANGE", runKey("children", run), 0, -1)) do
    erased = erased + eraseTree(openRun(childId))
  end
  tally(run, -1)
  for _, index in ipairs(indexesOf(run)) do call("ZREM", index, id) end
  for _, group in ipairs(groupsOf(run)) do
    if call("EXISTS", ownedKey("index:group", run.space, group)) == 0 then
      discard(ownedKey("group", run.space, group))
    end
  end
  if call("HGET", base .. "hashes", run.hash) == id then call("HDEL", base .. "hashes", run.hash) end
  if run.triggerKey and call("HGET", base .. "hashes", run.triggerKey) == id then
    call("HDEL", base .. "hashes", run.triggerKey)
  end
  if run.setup and call("HINCRBY", base .. "setup:" .. run.setup, "users", -1) <= 0 then
    call("DEL", base .. "setup:" .. run.setup)
  end
  if not run.inSession then eraseContent(id) end
  call("DEL", runKey("joined", run), runKey("steered", run), runKey("callbacks", run), runKey("doubted", run))
  unschedule("erase:" .. id)
  discard(runKey("run", run))
  return erased
end

-- Takes an exchange out of its conversation. Its content goes too, unless its run is still retained.
local function dropExchange(space, session, id)
  call("LREM", ownedKey("session:exchanges", space, session), 1, id)
  local run = openRun(id)
  if run then run.inSession = nil else eraseContent(id) end
end
