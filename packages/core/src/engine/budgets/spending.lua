-- @include engine/waits/waits
-- Reservations and usage. A tree's budget is kept on its root, and a day's budget on its space.
local DAY_MS = 86400000
local COUNTS = { "input", "cacheRead", "cacheWrite", "output", "reasoning" }
local TOKEN_TYPES = { input = "input", cacheRead = "cache_read", cacheWrite = "cache_write", output = "output" }

local function rootOf(run) return run.root and openRun(run.root) or run end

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
local function countSpending(spaceName, settlement)
  local model = boundedLabel("model", settlement.model, 50)
  if not settlement.counts then return count(1, "unmetered", model) end
  local space = spaceName and boundedLabel("space", spaceName, 100) or "(probes)"
  for name, tokenType in pairs(TOKEN_TYPES) do
    if settlement.counts[name] then count(settlement.counts[name], "tokens", model, space, tokenType) end
  end
  local cost = settlement.costNanoUsd
  if not cost then return end
  count(cost, "cost", model, space)
  countMinute("cost", cost)
  if settlement.interrupted then count(cost, "interruptedCost", model) end
end

local function reserve(run, tokens, cost)
  local root = rootOf(run)
  run.callTokens, run.callCost = tokens, cost
  add(root, "heldTokens", tokens)
  add(root, "heldCost", cost)
  add(openSpace(run.space), "held", cost)
end

-- Replaces the reservation of the call in flight with what the call cost.
local function settle(run, settlement)
  if not run.callTokens then return end
  local root, space = rootOf(run), spaceToday(run.space)
  local charge = settlement.charge or { tokens = run.callTokens, nanoUsd = run.callCost }
  add(root, "heldTokens", -run.callTokens)
  add(root, "heldCost", -run.callCost)
  add(space, "held", -run.callCost)
  add(root, "spentTokens", charge.tokens)
  add(root, "spentCost", charge.nanoUsd)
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
    countSpending(run.space, settlement)
  end
  signalBudgetLines(run)
end

-- The call died with its worker. Budgets are charged all that it could have cost; usage only counts it.
local function forfeitCall(run) settle(run, { model = run.model }) end
