-- @include redis/content engine/state/sessions features/sessions/discarding
-- Replaces a conversation with an imported one, or with none, which erases its runs too. The old is only set aside.
-- Out: "replaced", "missing", "busy" or "lapsed". Bound: a few keys, and 50 runs looked at.
local function key(kind) return ownedKey("session:" .. kind, args.space, args.session) end

local imported = args.imported
local isResent = call("ZSCORE", base .. "due", "discard:" .. args.id)
if isResent then return "replaced" end
if call("EXISTS", key("line")) == 1 then return "busy" end
-- An older release can end a run that was to start later, and not take it out of this set.
for _, id in ipairs(not imported and call("SRANDMEMBER", key("later"), 50) or {}) do
  local run = openRun(id)
  if run and not ENDED[run.state] then return "busy" end
  call("SREM", key("later"), id)
end
if not imported and call("EXISTS", key("later")) == 1 then return "busy" end
if imported and call("LLEN", asideKey(imported.id, "exchanges")) ~= imported.count then return "lapsed" end

local function setAside(from, kind)
  return call("EXISTS", from) == 1 and call("RENAME", from, asideKey(args.id, kind))
end

local hadExchanges = setAside(key("exchanges"), "exchanges")
local hadRuns = not imported and setAside(ownedKey("index:session", args.space, args.session), "runs")
call("DEL", key("label"))
-- Whoever has a token for the old conversation must not reach the next one of its name.
local hadTokens = call("UNLINK", base .. "chat:" .. args.digest) == 1
-- An import that names no user is still of those who spoke before it.
if not imported or imported.user then unlistIfEmpty(args.space, args.session) end
if not (imported or hadExchanges or hadRuns or hadTokens) then return "missing" end
discardAfter(args.id, args.delayMs)
if imported then
  call("RENAME", asideKey(imported.id, "exchanges"), key("exchanges"))
  unschedule("discard:" .. imported.id)
  listSession(args.space, args.session, imported.user)
  if imported.label then call("SET", key("label"), contentAt(imported.label)) end
end
return "replaced"
