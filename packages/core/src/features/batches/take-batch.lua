-- @include engine/budgets/batch-items
-- Gives a worker one of its pool's batches that is due, for the time of a lease. Nothing more joins that batch.
-- Out: { now, ms until the next is due or false, the batch's id, its fields as JSON }. Bound: one batch.
local due = base .. "batches:" .. args.pool
local id, dueAt = unpack(call("ZRANGE", due, 0, 0, "WITHSCORES"))
if not id or tonumber(dueAt) > now then return { now, id and dueAt - now or false } end

local batch = openBatch(id)
if batch.gathering then call("DEL", batch.gathering) end
batch.gathering, batch.holder = nil, args.token
call("ZADD", due, now + args.leaseMs, id)
return { now, 0, id, cjson.encode(fieldsOf(batch)) }
