-- @include engine/runs/erasing engine/state/sessions
-- Takes finished runs out of a conversation. Bound: 50 of them.
for _, id in ipairs(args.ids) do dropExchange(args.space, args.session, id) end
unlistIfEmpty(args.space, args.session)
