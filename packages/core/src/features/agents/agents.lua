-- An agent is a hash { pool, current }, its versions by when they were introduced, their definitions, and for each
-- version the workers that hold it, by when they will count as gone.
local function agentKey(kind, name) return base .. "agent:" .. kind .. ":" .. name end

local function holdersKey(name, version) return agentKey("holders", name) .. ":" .. version end

local function holderCount(name, version) return call("ZCOUNT", holdersKey(name, version), now, "+inf") end

local function versionsOf(name) return call("ZREVRANGE", agentKey("versions", name), 0, -1) end

local function forgetVersion(name, version)
  call("ZREM", agentKey("versions", name), version)
  call("HDEL", agentKey("definitions", name), version)
  call("DEL", holdersKey(name, version))
end
