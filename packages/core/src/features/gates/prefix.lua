-- Who is writing a shared prefix into the provider's cache, or that it is there.
-- Out: for "enter", { "first" | "wait" | "warm", ms for which that holds }.
-- Bound: one key.
local key = base .. "prefix:" .. args.digest
local held = call("GET", key)

if args.action == "enter" then
  if not held then call("SET", key, args.holder, "PX", args.forMs) end
  return { (not held or held == args.holder) and "first" or held == "warm" and "warm" or "wait", call("PTTL", key) }
end

if args.action == "warm" then
  call("SET", key, "warm", "PX", args.forMs)
elseif held == args.holder then
  call("DEL", key)
end
if held ~= "warm" then publish(base .. "prefixes", args.digest) end
