-- A space's maxConcurrent. This is part of waits.lua, and uses what that defines before it.

-- A permit belongs to a run, not to a worker, so a dead worker cannot leak one.
local function hasRoom(space)
  return not space.paused and (space.permits or 0) < (space.maxConcurrent or math.huge)
end

local function grantPermit(run)
  run.permit = 1
  add(openSpace(run.space), "permits", 1)
end

-- Lets held runs in while their space has room. After `wanted` of them, the reconciler goes on.
local function admitHeld(name, wanted)
  local space = openSpace(name)
  while true do
    if not (space.holding and hasRoom(space)) then return end
    if wanted == 0 then break end
    local id = call("ZRANGE", base .. "held:" .. name, 0, 0)[1]
    if not id then
      space.holding = nil
      return
    end
    local run = openRun(id)
    if hasWorker(run) then
      grantPermit(run)
      wanted = wanted - 1
    elseif passesLeft == 0 then
      break
    else
      passesLeft = passesLeft - 1
    end
    if not (run.attempts or run.parent) then takeRank(run) end
    local isRouteLive = run.route and call("ZSCORE", base .. "toolsets:" .. run.pool, run.route)
    wake(run, isRouteLive and run.route or nil)
    run.route = nil
  end
  schedule("admit:" .. name, now)
end

local function releasePermit(run)
  if not run.permit then return end
  run.permit = nil
  add(openSpace(run.space), "permits", -1)
  admitHeld(run.space, 1)
end
