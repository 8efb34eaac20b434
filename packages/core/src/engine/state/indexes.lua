-- @include engine/state/move
-- The sorted sets that list a run for as long as it is stored.
local function indexesOf(run)
  local indexes = { base .. "index:all", base .. "index:space:" .. run.space, base .. "index:piece:" .. run.piece }
  if run.task then indexes[#indexes + 1] = ownedKey("index:task", run.space, run.task) end
  if run.session then indexes[#indexes + 1] = ownedKey("index:session", run.space, run.session) end
  if run.rootAgent then
    indexes[#indexes + 1] = base .. "index:root-agent:" .. run.rootAgent
    indexes[#indexes + 1] = ownedKey("index:root-agent", run.space, run.rootAgent)
  end
  if run.parent then indexes[#indexes + 1] = base .. "children:" .. run.parent end
  for _, group in ipairs(groupsOf(run)) do indexes[#indexes + 1] = ownedKey("index:group", run.space, group) end
  return indexes
end
