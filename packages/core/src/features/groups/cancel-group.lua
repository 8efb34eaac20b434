-- @include engine/runs/ending
-- Withdraws a group's interest in a batch of its runs, and cancels those that nobody else asked for.
-- Out: the order to go on from, or nil at the end.
local BATCH = 200
local index = ownedKey("index:group", args.space, args.group)
local page = call("ZREVRANGEBYSCORE", index, args.before and "(" .. args.before or "+inf", "-inf", "LIMIT", 0, BATCH)

local function isStillWanted(run)
  if run.direct or (run.group and not run.withdrawn) then return true end
  for _, wanted in ipairs(run.joined and call("HVALS", runKey("joined", run)) or {}) do
    if wanted == "1" then return true end
  end
  return false
end

local run
for _, id in ipairs(page) do
  run = openRun(id)
  if not ENDED[run.state] then
    if run.group == args.group then run.withdrawn = 1 else call("HSET", runKey("joined", run), args.group, 0) end
    if not isStillWanted(run) then stop(run, "CANCELLED", "cancel") end
  end
end
return #page == BATCH and digits(run.order) or nil
