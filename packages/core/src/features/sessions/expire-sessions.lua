-- @include engine/state/sessions features/sessions/discarding
-- Sets aside a space's conversations that have not been used for its sessionRetentionMs, and says when to look again.
-- Their runs stay for their own retention. Bound: 50 conversations.
local item, index = "expire:" .. args.space, base .. "sessions:" .. args.space
local keptMs = openSpace(args.space).sessionRetentionMs
if not keptMs then return unschedule(item) end

for place, session in ipairs(call("ZRANGEBYSCORE", index, "-inf", digits((now - keptMs) * 1000), "LIMIT", 0, 50)) do
  local function key(kind) return ownedKey("session:" .. kind, args.space, session) end
  local last = call("LINDEX", key("exchanges"), -1)
  -- An older release ends a run without noting the conversation's use.
  local endedAt = last and tonumber(call("HGET", base .. "run:" .. last, "since")) or 0
  if call("EXISTS", key("line"), key("later")) > 0 then
    listSession(args.space, session)
  elseif endedAt > now - keptMs then
    listSession(args.space, session, nil, endedAt)
  else
    local id = args.id .. "-" .. place
    if last then call("RENAME", key("exchanges"), asideKey(id, "exchanges")) end
    discardAfter(id, 0)
    call("DEL", key("label"))
    unlistIfEmpty(args.space, session)
  end
end
local oldest = tonumber(call("ZRANGE", index, 0, 0, "WITHSCORES")[2])
local nextAt = (oldest and math.ceil(oldest / 1000) or now) + keptMs
-- A conversation that an older release stored can be listed later, with an old time.
schedule(item, nextAt <= now and now or math.min(math.max(nextAt, now + 1000), now + 3600000))
