-- @include redis/pieces
-- Out: the next items of a list. Bound: one piece, or one item.
return readItems(base .. args.key, args.from, args.to, true)
