-- @include engine/budgets/batch-items
-- A write by the worker that holds a batch. It renews the lease, or with `againInMs` lets go until then.
-- Out: "ok", "lost", or "changed" if the batch no longer has `size` requests. Bound: one batch.
local OWN_IDS_MS, LIMIT_KEPT_MS = 2 * DAY_MS, 3600000
local batch = openBatch(args.id)
local remote = args.set.remote
if remote then
  -- So that a search for a lost batch need not wait for this one to end.
  call("ZREMRANGEBYSCORE", base .. "batch-remotes", "-inf", now - OWN_IDS_MS)
  call("ZADD", base .. "batch-remotes", now, remote)
  -- The provider's answer is true whoever brings it.
  if batch.triedAt and not batch.remote then batch.remote, batch.missingSince, batch.others = remote, nil, nil end
end
if batch.holder ~= args.token then return "lost" end
if args.size and args.size ~= batch.size then return "changed" end

for name, value in pairs(args.set) do batch[name] = value end
for _, name in ipairs(args.clear) do batch[name] = nil end
if args.maxBytes then call("SET", base .. "batch-max-bytes:" .. batch.pool, args.maxBytes, "PX", LIMIT_KEPT_MS) end
if args.isDone and batch.size == 0 then
  call("ZREM", batchesKey(batch), args.id)
  call("UNLINK", base .. "batch-order:" .. args.id)
  discard(base .. "batch:" .. args.id)
  return "ok"
end
if args.againInMs then batch.holder = nil end
call("ZADD", batchesKey(batch), now + (args.againInMs or args.leaseMs), args.id)
return "ok"
