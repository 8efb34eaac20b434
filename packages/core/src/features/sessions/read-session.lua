-- @include redis/pieces
-- Out: { request, files, the journal's length, its first entries } for the first of some exchanges. Bound: one piece.
-- A larger request may have left all that a conversation needs of it in its journal.
local SMALL_REQUEST_BYTES = 8192
local exchanges = {}
for index, id in ipairs(args.ids) do
  local journal = base .. "journal:" .. id
  local length = call("LLEN", journal)
  local request, files = readText(base .. "request:" .. id, SMALL_REQUEST_BYTES), readText(base .. "files:" .. id)
  exchanges[index] = { request, files, length, readItems(journal, 0, length) }
  if bytesLeft < SMALL_REQUEST_BYTES or itemsLeft <= 0 then break end
end
return exchanges
