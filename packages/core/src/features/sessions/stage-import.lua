-- @include redis/content features/sessions/discarding
-- Stores some exchanges of an import, aside until all are there. Bound: 200 exchanges in one piece, or one.
local KEPT_MS = 600000
local exchanges = asideKey(args.id, "exchanges")
if call("LLEN", exchanges) ~= args.offset then return nil end
for _, exchange in ipairs(args.exchanges) do
  call("RPUSH", base .. "journal:" .. exchange.id, digits(now) .. " " .. contentAt(exchange.entry))
  call("RPUSH", exchanges, exchange.id)
end
discardAfter(args.id, KEPT_MS)
