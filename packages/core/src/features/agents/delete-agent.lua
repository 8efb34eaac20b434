-- @include features/agents/agents
-- Out: "deleted", "held", or nil. Bound: 100 versions, and those that workers hold.
local name = args.name
if not call("ZSCORE", base .. "agents", name) then return nil end
for _, version in ipairs(versionsOf(name)) do
  if holderCount(name, version) > 0 then return "held" end
end
for _, version in ipairs(versionsOf(name)) do forgetVersion(name, version) end
call("DEL", agentKey("fields", name))
call("ZREM", base .. "agents", name)
return "deleted"
