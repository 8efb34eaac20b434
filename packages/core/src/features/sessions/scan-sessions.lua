-- @include engine/state/open
-- An older release keeps a conversation in no list once its runs have gone, so only a scan finds it. The id of the last
-- exchange that was read is noted among its users. Out: { cursor, { space, name } of each that has unread ones }.
-- Bound: about 1,000 keys looked at.
local start = base .. "session:exchanges:"
local cursor, keys = unpack(call("SCAN", args.cursor, "MATCH", start .. "*", "COUNT", 1000))
local found = {}
for _, key in ipairs(keys) do
  local space, session = string.match(string.sub(key, #start + 1), "^(.-)" .. SEP .. "(.*)$")
  if call("SISMEMBER", ownedKey("session:users", space, session), "=" .. call("LINDEX", key, -1)) == 0 then
    found[#found + 1] = { space, session }
  end
end
return { cursor, found }
