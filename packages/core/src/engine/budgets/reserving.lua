-- @include engine/budgets/spending
-- Decides whether a model call may start, and with how many output tokens.
-- plan: { inputTokens, slackTokens, maxTokens, minTokens, minTokensForDay, rates?, maxTotalTokens?, maxCost? }

local function outputRoom(left, perInput, perOutput, inputTokens)
  local spare = left - perInput * inputTokens
  if perOutput == 0 then return spare >= 0 and math.huge or -1 end
  return math.floor(spare / perOutput)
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
  local rates, input = plan.rates or { input = 0, output = 0 }, plan.inputTokens
  local dayLeft = (space.maxCostPerDay or math.huge) - space.spent

  local maxTokens, clamp = plan.maxTokens, "maxOutputTokens"
  local function clampTo(room, name)
    if room < maxTokens then maxTokens, clamp = room, name end
  end
  clampTo(outputRoom(tokensLeft, 1, 1, input), "maxTotalTokens")
  clampTo(outputRoom(costLeft, rates.input, rates.output, input), "maxCostUsd")
  local ownRoom, ownClamp = maxTokens, clamp
  clampTo(outputRoom(dayLeft, rates.input, rates.output, input), "maxCostUsdPerDay")

  -- The bound on the prompt is loose enough to matter, so ask for the provider's count.
  if maxTokens < plan.maxTokens and plan.slackTokens > 0 and plan.slackTokens > maxTokens / 2 then
    return { "recount" }
  end
  if ownRoom < plan.minTokens then return { "exhausted", ownClamp } end
  if maxTokens < math.min(plan.minTokensForDay, ownRoom) then return waitForMidnight(run) end

  local tokens, cost = input + maxTokens, input * rates.input + maxTokens * rates.output
  local line
  if tokens > tokensFree or cost > costFree then
    line = "contending:tree:" .. refs[holders[1]]
  elseif cost > dayLeft - (space.held or 0) then
    line = "contending:space:" .. run.space
    space.contended = 1
  end
  if line then
    park(run, "budget", { line })
    return { "parked" }
  end
  reserve(run, tokens, cost)
  -- There may be room for the next in line as well.
  signalBudgetLines(run)
  return { "reserved", maxTokens, clamp }
end
