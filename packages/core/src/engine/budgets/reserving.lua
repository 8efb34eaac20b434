-- @include engine/budgets/spending
-- Decides whether a model call may start, and with how many output tokens.
-- plan: see CallPlan.

-- What a request can cost is a "span": { inputTokens, calls, rates, fee }. Each of its calls can write `maxTokens`.
local function tokensOf(span, maxTokens) return span.inputTokens + span.calls * maxTokens end

local function costOf(span, maxTokens)
  local rates = span.rates or { input = 0, output = 0 }
  return span.inputTokens * rates.input + span.calls * maxTokens * rates.output + span.fee
end

-- The largest `maxTokens` at which `measure` of the span is within what is left.
local function outputRoom(left, measure, span)
  local spare, perToken = left - measure(span, 0), measure(span, 1) - measure(span, 0)
  if perToken == 0 then return spare >= 0 and math.huge or -1 end
  return math.floor(spare / perToken)
end

local function waitForMidnight(run)
  local midnight = (math.floor(now / DAY_MS) + 1) * DAY_MS
  park(run, "budget", { "overbudget:" .. run.space }, midnight)
  call("ZADD", base .. "due", "NX", midnight, "budget:" .. run.space)
  signalBudgetLines(run)
  return { "parked" }
end

-- What the tightest of a run's budgets has left, and how much of that no call in flight holds.
local function leftOf(holders, treeLimit, cap, spent, held)
  local left, free = math.huge, math.huge
  for index, holder in ipairs(holders) do
    local limit = index == 1 and treeLimit or holder[cap]
    local own = (limit or math.huge) - (holder[spent] or 0)
    left, free = math.min(left, own), math.min(free, own - (holder[held] or 0))
  end
  return left, free
end

local function reserveCall(run, plan)
  local holders, space = budgetHolders(run), spaceToday(run.space)
  local tokensLeft, tokensFree = leftOf(holders, plan.maxTotalTokens, "capTokens", "spentTokens", "heldTokens")
  local costLeft, costFree = leftOf(holders, plan.maxCost, "capCost", "spentCost", "heldCost")
  if not plan.rates and (costLeft < math.huge or space.maxCostPerDay) then return { "unpriced" } end
  local dayLeft = (space.maxCostPerDay or math.huge) - space.spent

  -- The provider's loop over its own tools is reserved in full for each cap that must hold within a call.
  local single, loop = { inputTokens = plan.inputTokens, calls = 1, rates = plan.rates, fee = 0 }, plan.loop
  local ownCap = (costLeft < math.huge and "maxCostUsd") or (tokensLeft < math.huge and "maxTotalTokens")
  local own = loop and ownCap and not loop.mayOvershoot and loop or single
  local day = loop and (space.maxCostPerDay or 0) > 0 and loop or single
  if not own.calls then return { "unbounded", ownCap } end
  if day == loop and (not day.calls or costOf(day, plan.minTokensForDay) > space.maxCostPerDay) then
    return { "unbounded", "maxCostUsdPerDay" }
  end

  local maxTokens, clamp = plan.maxTokens, "maxOutputTokens"
  local function clampTo(room, name)
    if room < maxTokens then maxTokens, clamp = room, name end
  end
  clampTo(outputRoom(tokensLeft, tokensOf, own), "maxTotalTokens")
  clampTo(outputRoom(costLeft, costOf, own), "maxCostUsd")
  local ownRoom, ownClamp = maxTokens, clamp
  clampTo(outputRoom(dayLeft, costOf, day), "maxCostUsdPerDay")

  -- The bound on the prompt is loose enough to matter, so ask for the provider's count.
  if maxTokens < plan.maxTokens and plan.slackTokens > 0 and plan.slackTokens > maxTokens / 2 then
    return { "recount" }
  end
  if ownRoom < plan.minTokens then return { own == loop and "unbounded" or "exhausted", ownClamp } end
  if maxTokens < math.min(plan.minTokensForDay, ownRoom) then return waitForMidnight(run) end

  local line
  if tokensOf(own, maxTokens) > tokensFree or costOf(own, maxTokens) > costFree then
    line = "contending:tree:" .. refs[holders[1]]
  elseif costOf(day, maxTokens) > dayLeft - (space.held or 0) then
    line = "contending:space:" .. run.space
    space.contended = 1
  end
  if line then
    park(run, "budget", { line })
    return { "parked" }
  end
  local held = day == loop and day or own
  reserve(run, tokensOf(held, maxTokens), costOf(held, maxTokens))
  -- There may be room for the next in line as well.
  signalBudgetLines(run)
  return { "reserved", maxTokens, clamp, held == loop }
end
