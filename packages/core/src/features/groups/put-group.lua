-- @include engine/state/open
-- Replaces a group's cap. Bound: one group.
local key = ownedKey("group", args.space, args.group)
local group = open(key)
if group.maxCost ~= args.maxCost then schedule("cap:" .. args.space .. SEP .. args.group, now) end
group.maxCost = args.maxCost
-- An older release counted what a group's runs cost, and not what they were charged.
group.spent = math.max(group.spent or 0, group.cost or 0)
if not args.maxCost and call("EXISTS", ownedKey("index:group", args.space, args.group)) == 0 then discard(key) end
