-- @include redis/content features/agents/agents
-- Stores a version of an agent, and forgets the oldest that nothing needs once there are too many.
-- Out: "published", "crowded", or "taken". Bound: one definition, and a look at 100 versions.
local name, version = args.name, args.version
local pool, current = unpack(call("HMGET", agentKey("fields", name), "pool", "current"))
if pool and pool ~= args.pool then return "taken" end
if not pool and call("ZCARD", base .. "agents") >= args.maxAgents then return "crowded" end
call("ZADD", base .. "agents", 0, name)
call("HSET", agentKey("fields", name), "pool", args.pool)
-- Written again even if it is there, which is how it moves to a new encryption key.
call("HSET", agentKey("definitions", name), version, contentAt(args.definition))
call("ZREMRANGEBYSCORE", holdersKey(name, version), "-inf", now)

local newest = tonumber(call("ZREVRANGE", agentKey("versions", name), 0, 0, "WITHSCORES")[2]) or 0
call("ZADD", agentKey("versions", name), "NX", math.max(now, newest + 1), version)
local versions = versionsOf(name)
for index = args.maxVersions + 1, #versions do
  local old = versions[index]
  if old ~= version and old ~= current and holderCount(name, old) == 0 then forgetVersion(name, old) end
end
return "published"
