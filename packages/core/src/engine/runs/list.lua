-- Pages through the smallest of some indexes, keeping the runs that are in all of them.
-- Out: { ids and orders in turn, the order to go on from or false at the end }. Bound: 2,000 runs looked at.
local MAX_SCANNED = 2000

local smallest, size
for _, index in ipairs(args.indexes) do
  local length = call("ZCARD", base .. index)
  if not size or length < size then smallest, size = index, length end
end

local function matches(id)
  for _, index in ipairs(args.indexes) do
    if index ~= smallest and not call("ZSCORE", base .. index, id) then return false end
  end
  return true
end

local function pageOf(index, before, count)
  local from = before and "(" .. before or "+inf"
  return call("ZREVRANGEBYSCORE", base .. index, from, "-inf", "WITHSCORES", "LIMIT", 0, count)
end

local found, before = {}, args.before
for _ = 1, MAX_SCANNED / 100 do
  local page = pageOf(smallest, before, 100)
  for i = 1, #page, 2 do
    local order = digits(tonumber(page[i + 1]))
    if matches(page[i]) then
      if #found == args.limit * 2 then return { found, found[#found] } end
      found[#found + 1], found[#found + 2] = page[i], order
    end
    before = order
  end
  if #page < 200 then return { found, false } end
end
if not args.ownIndex then return { found, before } end

-- The last run that was looked at may be another caller's, and a cursor would tell when it was submitted.
local own = pageOf(args.ownIndex, before, 1)[2]
return { found, own and digits(tonumber(own) + 1) or false }
