-- @include features/agents/agents
-- Notes that a worker holds these versions for `ttlMs` more, or with 0 that it has let go of them. The newest version
-- that anyone holds becomes the current one. Only a live worker runs this, so with none it stays as it was.
-- Out: is one of them not published. Bound: 100 agents, and a look at 100 versions of each.
for _, agent in ipairs(args.agents) do
  local name, version = agent.name, agent.version
  local isCurrent = call("HGET", agentKey("fields", name), "current") == version
  if args.ttlMs == 0 then
    call("ZREM", holdersKey(name, version), args.runner)
  elseif isCurrent or call("HEXISTS", agentKey("definitions", name), version) == 1 then
    call("ZADD", holdersKey(name, version), now + args.ttlMs, args.runner)
  else
    return 1
  end
  for _, each in ipairs((args.ttlMs == 0 or not isCurrent) and versionsOf(name) or {}) do
    if holderCount(name, each) > 0 then
      call("HSET", agentKey("fields", name), "current", each)
      break
    end
  end
end
return 0
