-- @include redis/content
-- Counts a message against its token's cap, once, and notes what is to be done with it.
-- Out: { "noted", the first note of this message }, { "capped" } or { "revoked" }. Bound: one note.
local key, noteKey = base .. "chat:" .. args.digest, base .. "chat-message:" .. args.messageId
if call("HEXISTS", key, "token:" .. args.name) == 0 then return { "revoked" } end
local first = call("GET", noteKey)
if first then return { "noted", first } end
if (tonumber(call("HGET", key, "sent:" .. args.name)) or 0) >= args.most then return { "capped" } end
call("HINCRBY", key, "sent:" .. args.name, 1)
call("SET", noteKey, contentAt(args.note), "PX", args.keepMs)
return { "noted", contentAt(args.note) }
