-- @include engine/runs/erasing features/sessions/discarding
-- Erases some of what was set aside. Out: is there more. Bound: one share of work.
local exchanges, runs = asideKey(args.id, "exchanges"), asideKey(args.id, "runs")
while workLeft > 0 do
  local exchange = call("LPOP", exchanges)
  local id = not exchange and call("ZRANGE", runs, 0, 0)[1]
  if exchange then
    releaseExchange(exchange)
  elseif id then
    local run = openRun(id)
    if not run or deleteTree(run) then call("ZREM", runs, id) end
    workLeft = workLeft - 0.1
  else
    unschedule("discard:" .. args.id)
    return 0
  end
end
discardAfter(args.id, args.delayMs)
return 1
