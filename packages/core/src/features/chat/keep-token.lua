-- @include redis/content
-- Adds a token to its conversation's hash, which lasts as long as its last token. A field's name starts with its
-- token's expiry in hex, so the names sort by that.
-- Out: nil, or { epoch, owner } if the hash is not the one that the caller has seen. Bound: 100 tokens.
local key = base .. "chat:" .. args.digest
local epoch, owner = unpack(call("HMGET", key, "epoch", "owner"))
if epoch and epoch ~= args.epoch then return { epoch, owner } end

local tokens = {}
for _, name in ipairs(call("HKEYS", key)) do tokens[#tokens + 1] = string.match(name, "^token:(.*)") end
table.sort(tokens)
for place, name in ipairs(tokens) do
  if #tokens - place + 1 < args.most and name > args.lapsed then break end
  call("HDEL", key, "token:" .. name, "sent:" .. name)
end

call("HSET", key, "epoch", args.epoch, "owner", contentAt(args.owner), "token:" .. args.name, contentAt(args.grant))
local leftMs = math.max(args.expiresAt - now, 1)
if call("PTTL", key) < leftMs then call("PEXPIRE", key, digits(leftMs)) end

-- Erasing a user finds the conversations here that have a token and no run yet.
if not args.userChats then return nil end
local chats = base .. args.userChats
call("ZREMRANGEBYSCORE", chats, "-inf", now)
call("ZADD", chats, "GT", args.expiresAt, args.session)
if call("PTTL", chats) < leftMs then call("PEXPIRE", chats, digits(leftMs)) end
