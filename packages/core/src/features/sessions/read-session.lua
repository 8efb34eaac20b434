-- @include engine/state/open
-- Out: { label, exchanges of { id, request, files, journal } }.
local exchanges = {}
if args.wantsExchanges then
  for index, id in ipairs(call("LRANGE", ownedKey("session:exchanges", args.space, args.session), 0, -1)) do
    exchanges[index] = {
      id,
      call("GET", base .. "request:" .. id),
      call("GET", base .. "files:" .. id),
      call("LRANGE", base .. "journal:" .. id, 0, -1),
    }
  end
end
return { call("GET", ownedKey("session:label", args.space, args.session)), exchanges }
