-- @include engine/waits/asks engine/runs/ending engine/runs/erasing
-- Works through what is due. Items are "<kind>:<subject>". Kinds that need more than Redis go to the caller,
-- who clears each one when it is done, and they come up again until then.
-- Out: { is more due, the caller's items }.
local HANDED_OUT_MS = 10000
local handlers, work = {}, 0

local function onLiveRun(handle)
  return function(id)
    local run = openRun(id)
    if run and not ENDED[run.state] then handle(run) end
  end
end

function handlers.job(subject)
  local id, generation = string.match(subject, "^(.+):(%d+)$")
  local run = openRun(id)
  if run and not ENDED[run.state] and not run.parked and run.generation == tonumber(generation) then
    offerJob(run)
  end
end

handlers.deadline = onLiveRun(function(run) stop(run, "LIMIT_REACHED", "deadline") end)
-- The worker that was told to stop this run may have died since.
handlers.stop = onLiveRun(function(run) stop(run, run.stop, run.cause) end)
handlers.expiry = onLiveRun(function(run)
  if (refreshAsks(run) or math.huge) <= now then
    unschedule("expiry:" .. refs[run])
    stop(run, "REFUSED", "expired")
  end
end)

function handlers.erase(id)
  local run = openRun(id)
  if run then work = work + eraseTree(run) end
end

function handlers.admit(space)
  work = work + args.most
  admitHeld(space, args.most)
end

-- A new day or a new cap. Those who waited join the line for reservations, which moves as fast as money allows.
function handlers.budget(space)
  local waiting, line = base .. "overbudget:" .. space, "contending:space:" .. space
  local batch = call("ZRANGE", waiting, 0, args.most * 5 - 1, "WITHSCORES")
  for i = 1, #batch, 2 do call("ZADD", base .. line, batch[i + 1], batch[i]) end
  call("ZREMRANGEBYRANK", waiting, 0, args.most * 5 - 1)
  work = work + args.most
  if call("EXISTS", waiting) == 1 then return schedule("budget:" .. space, now) end
  openSpace(space).contended = 1
  signalLine(line, args.most)
end

local items, handedOut = call("ZRANGEBYSCORE", base .. "due", "-inf", now, "LIMIT", 0, args.most), {}
for _, item in ipairs(items) do
  if work >= args.most then break end
  work = work + 1
  local kind, subject = string.match(item, "^(%a+):(.*)$")
  if handlers[kind] then
    unschedule(item)
    handlers[kind](subject)
  else
    schedule(item, now + HANDED_OUT_MS)
    handedOut[#handedOut + 1] = item
  end
end
return { work >= args.most and 1 or 0, handedOut }
