-- @include redis/pieces engine/budgets/batch-items
-- Out: { the place to go on from or false, { id, item as JSON, body } for each item that is left }.
-- Bound: 200 items, and one piece.
local ids = call("LRANGE", base .. "batch-order:" .. args.id, args.from, args.from + 199)
local items = {}
for index, id in ipairs(ids) do
  local item = call("HGET", itemsKey(args.id), id)
  if item then items[#items + 1] = { id, item, args.wantsBodies and readText(base .. "batch-body:" .. id) or false } end
  if index == 200 or bytesLeft < PIECE_BYTES / 4 then return { args.from + index, items } end
end
return { false, items }
