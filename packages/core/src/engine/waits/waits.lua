-- @include engine/dispatch/jobs

-- Takes the run out of whichever line it stands in.
local function leaveLines(run)
  local id = refs[run]
  if run.waiting == "space" then
    call("ZREM", base .. "held:" .. run.space, id)
  elseif run.waiting == "budget" then
    call("ZREM", base .. "overbudget:" .. run.space, id)
    call("ZREM", base .. "contending:space:" .. run.space, id)
    call("ZREM", base .. "contending:tree:" .. (run.root or id), id)
  elseif run.waiting == "worker" then
    call("ZREM", base .. "unrouted:" .. run.pool, id)
  end
  if run.queue then call("SREM", base .. "routed:" .. run.queue, id) end
  run.queue = nil
end

-- A new generation makes every earlier job of the run stale. `queue` names a toolset's queue.
local function wake(run, queue)
  leaveLines(run)
  if run.state == "queued" then move(run, "queued") end
  if queue then call("SADD", base .. "routed:" .. queue, refs[run]) end
  run.queue = queue
  add(run, "generation", 1)
  offerJob(run)
end

local function standInLine(run, line)
  call("ZADD", base .. line, run.priority * 1e15 + math.floor(run.order / 64), refs[run])
end

-- A run whose pool has no worker would never pass on its turn in a line, so it does not count as having had one.
local MOST_PASSED_OVER = 100
local function hasWorker(run) return call("ZCOUNT", base .. "toolsets:" .. run.pool, now, "+inf") > 0 end

-- Returns false if the line ran out first.
local function wakeFirst(line, most)
  for _ = 1, most + MOST_PASSED_OVER do
    local id = call("ZRANGE", base .. line, 0, 0)[1]
    if not id then return false end
    wake(openRun(id))
    if hasWorker(openRun(id)) then most = most - 1 end
    if most == 0 then break end
  end
  return true
end

-- Called whenever a reservation ends or a run steps aside, so the line moves as long as anyone is in it.
local function wakeContenders(run)
  if openSpace(run.space).contended then
    if not wakeFirst("contending:space:" .. run.space, 1) then openSpace(run.space).contended = nil end
  end
  if run.root then wakeFirst("contending:tree:" .. run.root, 2) end
end

-- A permit belongs to a run, not to a worker, so a dead worker cannot leak one.
local function hasRoom(space)
  return not space.paused and (space.permits or 0) < (space.maxConcurrent or math.huge)
end

local function grantPermit(run)
  run.permit = 1
  add(openSpace(run.space), "permits", 1)
end

-- Lets held runs in while their space has room. After `most` of them, the reconciler goes on.
local function admitHeld(name, most)
  local space = openSpace(name)
  for _ = 1, most + MOST_PASSED_OVER do
    if not (space.holding and hasRoom(space)) then return end
    if most == 0 then break end
    local id = call("ZRANGE", base .. "held:" .. name, 0, 0)[1]
    if not id then
      space.holding = nil
      return
    end
    local run = openRun(id)
    if hasWorker(run) then
      grantPermit(run)
      most = most - 1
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

local function listApproval(run, isPending)
  for _, key in ipairs({ base .. "approvals", base .. "approvals:" .. run.space }) do
    if isPending then call("ZADD", key, run.order, refs[run]) else call("ZREM", key, refs[run]) end
  end
end

local function park(run, kind, untilMs)
  leaveLines(run)
  dropRank(run)
  move(run, "queued", { kind = kind, untilMs = untilMs, parked = true })
  releasePermit(run)
end

local function holdForSpace(run)
  run.route = run.queue
  park(run, "space")
  standInLine(run, "held:" .. run.space)
  openSpace(run.space).holding = 1
  admitHeld(run.space, 1)
end

-- Gives a run that has never been claimed its first job, unless its space would only turn it away.
local function enqueue(run)
  local space = openSpace(run.space)
  if space.holding or not hasRoom(space) then return holdForSpace(run) end
  if not run.parent then takeRank(run) end
  if run.parked then return wake(run) end
  offerJob(run)
end
