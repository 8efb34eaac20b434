-- @include engine/state/open
-- Out: { name, last use, exchanges, live runs, the latest's id or false } for each of a list's next conversations.
-- Bound: 100 conversations for each of a user's terms.
local found = {}
for _, index in ipairs(args.indexes) do
  local from = args.before and "(" .. args.before or "+inf"
  local page = call("ZREVRANGEBYSCORE", base .. index, from, "-inf", "WITHSCORES", "LIMIT", 0, args.limit)
  for i = 1, #page, 2 do
    local function key(kind) return ownedKey("session:" .. kind, args.space, page[i]) end
    local latest = call("LINDEX", key("line"), -1) or call("LINDEX", key("exchanges"), -1) or call("SRANDMEMBER", key("later"))
    local live = call("LLEN", key("line")) + call("SCARD", key("later"))
    found[#found + 1] = { page[i], digits(tonumber(page[i + 1])), call("LLEN", key("exchanges")), live, latest }
  end
end
return found
