-- @include engine/state/sessions
-- Lists a conversation that a scan has found, or with none, notes that the scan is over. Bound: 100 users.
local found = args.found
if not found then
  local shard = openShard()
  if shard.unscanned == args.unscannedMs then shard.unscanned = nil end
  shard.scannedAt = now
  return nil
end
local entry = call("LINDEX", base .. "journal:" .. found.lastId, -1)
local atMs = entry and tonumber(string.match(entry, "^%d+")) + clock[2] % 900 / 1000 or now
listSession(found.space, found.session, nil, atMs)
for _, user in ipairs(found.users) do listSession(found.space, found.session, user, atMs) end
if found.isWhole then call("SADD", ownedKey("session:users", found.space, found.session), "=" .. found.lastId) end
unlistIfEmpty(found.space, found.session)
