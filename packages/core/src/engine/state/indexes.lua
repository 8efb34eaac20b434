-- @include engine/state/move engine/state/tags
-- The sorted sets that list a run for as long as it is stored.
local function indexesOf(run)
  local indexes = { base .. "index:all", base .. "index:space:" .. run.space, base .. "index:piece:" .. run.piece }
  if run.task then indexes[#indexes + 1] = ownedKey("index:task", run.space, run.task) end
  if run.session then indexes[#indexes + 1] = ownedKey("index:session", run.space, run.session) end
  if run.rootAgent then
    indexes[#indexes + 1] = base .. "index:root-agent:" .. run.rootAgent
    indexes[#indexes + 1] = ownedKey("index:root-agent", run.space, run.rootAgent)
  end
  if run.agent and run.agent ~= run.rootAgent then indexes[#indexes + 1] = base .. "index:sub-agent:" .. run.agent end
  if run.state == "failed" then indexes[#indexes + 1] = base .. "index:error:" .. run.stop end
  if run.user then indexes[#indexes + 1] = termIndex(run.user) end
  for _, tag in ipairs(readTags(run)) do indexes[#indexes + 1] = termIndex(string.match(tag, " (%S+)")) end
  if run.parent then indexes[#indexes + 1] = base .. "children:" .. run.parent end
  for _, group in ipairs(groupsOf(run)) do indexes[#indexes + 1] = ownedKey("index:group", run.space, group) end
  return indexes
end
