-- @include engine/state/open
-- Callers choose a pool's name, so one that no worker has ever served is to leave nothing behind.
local function wasEverServed(pool) return call("EXISTS", base .. "toolsets-changed:" .. pool) == 1 end

-- Late enough for a job that is on its way to have arrived.
local function reviewPool(run)
  if not wasEverServed(run.pool) then schedule("pool:" .. run.pool, now + 2000) end
end
