-- @include engine/state/open
-- Says whether the shard's retention waits for an archive. Bound: a few keys.
local shard = openShard()
if args.isOn == (shard.archives == 1) then return nil end
shard.archives, shard.sweptFor, shard.sweepAfter = args.isOn and 1 or nil, nil, nil
-- The archive may have runs of an earlier time, or of another Redis.
shard.leftUpTo = args.isOn and math.max((now + 1) * 1000, shard.order or 0) or nil
call("UNLINK", base .. "archive:backlog", base .. "archive:next")
