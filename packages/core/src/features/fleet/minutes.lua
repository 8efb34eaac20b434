-- A shard's recent history. The cost follows the number of minutes, not of runs.
-- Out: { now, { minute since the epoch, its counts } for each minute that has any }.
-- Bound: 1,440 minutes.
local last, found = math.floor(now / 60000), {}
for minute = last - args.minutes + 1, last do
  local counts = call("HGETALL", base .. "minute:" .. minute)
  if #counts > 0 then found[#found + 1] = { minute, counts } end
end
return { now, found }
