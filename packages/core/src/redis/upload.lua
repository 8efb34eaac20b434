-- @include redis/content
-- Adds one piece to an upload: bytes of a text, or items of a list. Sending it twice has the effect of once.
-- Bound: one piece of 128 KiB, or one item.
local KEPT_MS = 600000
local key = base .. args.key
if args.evenIfFull then call("DEL", base .. "absent") end

if not args.isList then
  call("SETRANGE", key, args.offset, ARGV[2])
  call("SADD", key .. ":pieces", args.offset)
  call("PEXPIRE", key .. ":pieces", KEPT_MS)
elseif call("LLEN", key) == args.offset then
  for index = 2, #ARGV do call("RPUSH", key, contentAt(index)) end
end
call("PEXPIRE", key, KEPT_MS)
