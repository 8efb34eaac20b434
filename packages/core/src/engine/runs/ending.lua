-- @include engine/budgets/spending engine/waits/callbacks
-- Stopping and finishing runs.
local OUTCOMES = { CANCELLED = "cancelled", REFUSED = "refused" }
local DEFAULT_RETENTION_MS = 7 * 86400000
local stop, conclude

local function retain(run)
  schedule("erase:" .. refs[run], now + (openSpace(run.space).retentionMs or DEFAULT_RETENTION_MS))
end

-- The run's exchange joins the conversation, and the next run in line takes its turn.
local function leaveSession(run)
  local line = ownedKey("session:line", run.space, run.session)
  local wasFirst = call("LINDEX", line, 0) == refs[run]
  call("LREM", line, 1, refs[run])
  if not wasFirst then return end
  if run.inSession then call("RPUSH", ownedKey("session:exchanges", run.space, run.session), refs[run]) end
  local next = call("LINDEX", line, 0)
  if next then enqueue(openRun(next)) end
end

-- A child whose end was never journalled may have calls of unknown outcome. It is listed, for the record to show.
local function dropInbox(run)
  local function list(id) run.doubted = call("RPUSH", runKey("doubted", run), id) end
  for _, item in ipairs(call("LRANGE", runKey("inbox", run), 0, -1)) do
    local id = string.match(item, '^{"type":"child","childRef":"(.-)"')
    local child = id and openRun(id)
    if child and (child.doubts or (child.stop and child.toolCalls)) then
      list(id)
      for _, descendant in ipairs(call("LRANGE", runKey("doubted", child), 0, -1)) do list(descendant) end
    end
  end
  call("DEL", runKey("inbox", run))
end

local function reportToParent(run)
  local parent = openRun(run.parent)
  local isLast = add(parent, "liveChildren", -1) == 0
  local item = '{"type":"child","childRef":"' .. refs[run] .. '"}'
  -- A parent that is being stopped needs no worker to end it.
  signal(parent, isLast and not parent.stop and "last-child" or "child", item)
  if isLast and isWaitingFor(parent, "last-child") then conclude(parent) end
end

-- A completion is listed as due for each enabled task that comes after this run's.
local function leaveTask(run)
  call("ZREM", ownedKey("task:live", run.space, run.task), refs[run])
  if run.stop then return end
  for _, id in ipairs(call("SMEMBERS", ownedKey("task:followers", run.space, run.task))) do
    if call("HEXISTS", ownedKey("task:fields", run.space, id), "enabled") == 1 then
      schedule("after:" .. table.concat({ refs[run], run.space, run.task, id }, SEP), now)
    end
  end
end

-- What only a live run needs. Dropping it keeps a finished run small.
local LIVE_FIELDS = { "inbox", "asks", "failures", "losses", "failed", "heldTokens", "heldCost", "liveChildren" }

local function finish(run)
  local id, outcome = refs[run], run.stop and (OUTCOMES[run.stop] or "failed") or "completed"
  leaveLines(run)
  dropRank(run)
  move(run, outcome)
  releasePermit(run)
  signalBudgetLines(run)
  count(1, "finished", outcome, run.stop or "")
  countMinute(outcome, 1)

  if run.deadline then unschedule("deadline:" .. id) end
  if run.asks then
    unschedule("expiry:" .. id)
    listApproval(run, false)
    call("DEL", runKey("asks", run))
  end
  if run.inbox then dropInbox(run) end
  for _, name in ipairs(LIVE_FIELDS) do run[name] = nil end

  if run.callbacks then callBack(run) end
  if run.task then leaveTask(run) end
  if run.session then leaveSession(run) end
  if run.parent then reportToParent(run) else retain(run) end
  publish(runKey("done", run), "")
end

local function stopChildren(run)
  if (run.liveChildren or 0) == 0 then return end
  for _, id in ipairs(call("ZRANGE", runKey("children", run), 0, -1)) do
    local child = openRun(id)
    if child then stop(child, "CANCELLED", "parent") end
  end
end

-- A parent ends after its children, so that its record holds all their usage and then never changes.
function conclude(run)
  forfeitCall(run)
  if (run.liveChildren or 0) == 0 then return finish(run) end
  park(run, "children")
  signalBudgetLines(run)
  stopChildren(run)
end

-- Ends a run from outside. While a worker holds its lock, that worker is told and does the ending.
function stop(run, code, cause)
  if ENDED[run.state] then return end
  mark(run, code, cause)
  local leaseLeftMs = isLeased(run) and call("GET", lockKey(run)) == run.token and call("PTTL", lockKey(run))
  if not leaseLeftMs then return conclude(run) end
  -- If the worker dies before it has obeyed, the reconciler stops the run once the lock has run out.
  schedule("stop:" .. refs[run], now + leaseLeftMs + 1)
  publish(base .. "runner:" .. run.runner, "stop " .. refs[run])
  tellWatchers(run)
  stopChildren(run)
end
