-- @include engine/waits/waits
-- Reservations and usage. A tree's budget is kept on its root, and a day's budget on its space.
local DAY_MS = 86400000
local COUNTS = { "input", "cacheRead", "cacheWrite", "output", "reasoning", "searches" }
local TOKEN_TYPES = { input = "input", cacheRead = "cache_read", cacheWrite = "cache_write", output = "output" }

local function rootOf(run) return run.root and openRun(run.root) or run end

-- The runs whose budgets a call counts against: its root, and each sub-agent on the way that has one of its own.
local function budgetHolders(run)
  local holders, above = { rootOf(run) }, run
  while above.underCap do
    if above.capTokens or above.capCost then holders[#holders + 1] = above end
    above = openRun(above.parent)
  end
  return holders
end

local function spaceToday(name)
  local space, today = openSpace(name), math.floor(now / DAY_MS)
  if space.day ~= today then space.day, space.spent = today, 0 end
  return space
end

local function addUsage(holder, settlement)
  if not settlement.counts then return add(holder, "unmetered", 1) end
  for _, name in ipairs(COUNTS) do
    if settlement.counts[name] then add(holder, name, settlement.counts[name]) end
  end
  add(holder, "cost", settlement.costNanoUsd or 0)
  local basis = settlement.withheld or "priced"
  holder.basis = (holder.basis or basis) == basis and basis or "incomplete-estimates"
end

-- Without a space, the call was a worker's probe.
local function countSpending(spaceName, settlement, agent)
  local model = boundedLabel("model", settlement.model, 50)
  if not settlement.counts then return count(1, "unmetered", model) end
  local space = spaceName and boundedLabel("space", spaceName, 100) or "(probes)"
  for name, tokenType in pairs(TOKEN_TYPES) do
    local tokens = settlement.counts[name]
    if tokens then count(tokens, "tokens", model, space, tokenType) end
    if tokens and agent then countAgent(tokens, "agentTokens", agent, tokenType) end
  end
  local cost = settlement.costNanoUsd
  if not cost then return end
  count(cost, "cost", model, space)
  countMinute("cost", cost)
  if agent then countAgent(cost, "agentCost", agent) end
  if settlement.interrupted then count(cost, "interruptedCost", model) end
end

local function reserve(run, tokens, cost)
  run.callTokens, run.callCost = tokens, cost
  for _, holder in ipairs(budgetHolders(run)) do
    add(holder, "heldTokens", tokens)
    add(holder, "heldCost", cost)
  end
  add(openSpace(run.space), "held", cost)
end

-- Replaces the reservation of the call in flight with what the call cost.
local function settle(run, settlement)
  if not run.callTokens then return end
  local root, space = rootOf(run), spaceToday(run.space)
  local charge = settlement.charge or { tokens = run.callTokens, nanoUsd = run.callCost }
  for _, holder in ipairs(budgetHolders(run)) do
    add(holder, "heldTokens", -run.callTokens)
    add(holder, "heldCost", -run.callCost)
    add(holder, "spentTokens", charge.tokens)
    add(holder, "spentCost", charge.nanoUsd)
  end
  add(space, "held", -run.callCost)
  add(space, "spent", charge.nanoUsd)
  run.callTokens, run.callCost = nil, nil

  if settlement.counts or not settlement.charge then
    local holder = run
    while holder do
      addUsage(holder, settlement)
      if settlement.simulated then holder.simulated = 1 end
      holder = holder.parent and openRun(holder.parent)
    end
    if root.group then addUsage(open(ownedKey("group", root.space, root.group)), settlement) end
    countSpending(run.space, settlement, run.agent or run.rootAgent)
  end
  signalBudgetLines(run)
end

-- The call died with its worker. Budgets are charged all that it could have cost; usage only counts it.
local function forfeitCall(run) settle(run, { model = run.model }) end
