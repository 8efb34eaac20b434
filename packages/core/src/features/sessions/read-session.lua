-- @include redis/pieces
-- Out: { request, files, where to read the journal from, its length, its first entries } for the first of some
-- exchanges. Bound: one piece.
-- A larger request may have left all that a conversation needs of it in its journal.
local SMALL_REQUEST_BYTES = 8192
local exchanges = {}
for index, id in ipairs(args.ids) do
  local journal = base .. "journal:" .. id
  local length = call("LLEN", journal)
  local request, files = readText(base .. "request:" .. id, SMALL_REQUEST_BYTES), readText(base .. "files:" .. id)
  -- A run's hash may be gone, and its journal is then read from the start.
  local from = not args.isWhole and tonumber(call("HGET", base .. "run:" .. id, "compactedAt")) or 0
  exchanges[index] = { request, files, from, length, readItems(journal, from, length) }
  if bytesLeft < SMALL_REQUEST_BYTES or itemsLeft <= 0 then break end
end
return exchanges
