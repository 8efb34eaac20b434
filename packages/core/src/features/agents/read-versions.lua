-- @include features/agents/agents
-- Out: an agent's versions, newest first, each { version, when it was introduced, its live workers }.
-- Bound: 100 versions, and those that workers hold.
local versions, flat = {}, call("ZREVRANGE", agentKey("versions", args.name), 0, -1, "WITHSCORES")
for i = 1, #flat, 2 do versions[#versions + 1] = { flat[i], tonumber(flat[i + 1]), holderCount(args.name, flat[i]) } end
return versions
