-- @include engine/runs/ending
-- Withdraws a group's interest in a batch of its runs, and cancels those that nobody else asked for.
-- Out: the order to go on from, or nil at the end. Bound: one share of work.
-- The rest is listed as due, in case the caller dies.
local BATCH, CALLER_MS = 200, 5000
local index = ownedKey("index:group", args.space, args.group)
local page = call("ZREVRANGEBYSCORE", index, args.before and "(" .. args.before or "+inf", "-inf", "LIMIT", 0, BATCH)

local function isStillWanted(run)
  if run.direct or (run.group and not run.withdrawn) then return true end
  for _, wanted in ipairs(run.joined and call("HVALS", runKey("joined", run)) or {}) do
    if wanted == "1" then return true end
  end
  return false
end

local function dueItem(before) return "cancel:" .. table.concat({ args.space, args.group, before }, SEP) end

local function goOnFrom(before)
  schedule(dueItem(before), now + CALLER_MS)
  return before
end

if args.before then unschedule(dueItem(args.before)) end
local run
for _, id in ipairs(page) do
  run = openRun(id)
  if workLeft <= 0 then return goOnFrom(digits(run.order + 1)) end
  if not ENDED[run.state] then
    if run.group == args.group then run.withdrawn = 1 else call("HSET", runKey("joined", run), args.group, 0) end
    if not isStillWanted(run) then stop(run, "CANCELLED", "cancel") end
    if isCutShort then return goOnFrom(digits(run.order + 1)) end
  end
  workLeft = workLeft - 0.25
end
return #page == BATCH and goOnFrom(digits(run.order)) or nil
