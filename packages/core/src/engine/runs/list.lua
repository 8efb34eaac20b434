-- @include engine/runs/snapshot
-- Pages through the smallest of some indexes, keeping the runs that are in all of them.
-- Out: { snapshots, the order to go on from, or false at the end }.
local MAX_SCANNED = 2000
local MAX_BYTES = 8 * 1024 * 1024

local smallest, size
for _, index in ipairs(args.indexes) do
  local length = call("ZCARD", base .. index)
  if not size or length < size then smallest, size = index, length end
end

local allowed = args.spaces and {}
for _, name in ipairs(args.spaces or {}) do allowed[name] = true end

local function matches(id)
  for _, index in ipairs(args.indexes) do
    if index ~= smallest and not call("ZSCORE", base .. index, id) then return false end
  end
  return not allowed or allowed[call("HGET", base .. "run:" .. id, "space")]
end

local found, bytes, before = {}, 0, args.before
for _ = 1, MAX_SCANNED / 100 do
  local from = before and "(" .. before or "+inf"
  local page = call("ZREVRANGEBYSCORE", base .. smallest, from, "-inf", "WITHSCORES", "LIMIT", 0, 100)
  for i = 1, #page, 2 do
    if matches(page[i]) then
      if #found == args.limit or bytes > MAX_BYTES then return { found, before } end
      found[#found + 1] = snapshot(openRun(page[i]))
      bytes = bytes + #found[#found][3]
    end
    before = digits(tonumber(page[i + 1]))
  end
  if #page < 200 then return { found, false } end
end
return { found, before }
