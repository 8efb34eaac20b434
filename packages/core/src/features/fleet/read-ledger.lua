-- Reads a shard's ledger from `day` to `lastDay`, going on after the space `after`.
-- Out: { { day, space, its fields } for each hash, the day and the space to go on from unless it is done }.
-- Bound: 200 hashes, or those that hold 2,000 rows.
local hashes, readsLeft = {}, 200

local function spacesAfter(day, after)
  if not args.spaces then
    return call("ZRANGEBYLEX", base .. "ledger-spaces:" .. day, after and "(" .. after or "-", "+", "LIMIT", 0, 200)
  end
  local rest, isPast = {}, not after
  for _, space in ipairs(args.spaces) do
    if isPast then rest[#rest + 1] = space end
    isPast = isPast or space == after
  end
  return rest
end

for day = args.day, args.lastDay do
  for _, space in ipairs(spacesAfter(day, day == args.day and args.after)) do
    local fields = call("HGETALL", base .. "ledger:" .. day .. ":" .. space)
    if fields[1] then hashes[#hashes + 1] = { day, space, fields } end
    readsLeft = readsLeft - math.max(1, #fields / 20)
    if readsLeft <= 0 then return { hashes, day, space } end
  end
end
return { hashes }
