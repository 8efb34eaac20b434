-- Stores the settings that all processes must agree on, unless they are stored already.
-- Out: { now, the stored settings }. Bound: the settings.
local key = base .. "settings"
for _, name in ipairs(args.checked) do
  local value = call("HGET", key, name)
  if value and value ~= args.settings[name] then return { now, call("HGETALL", key) } end
end
for name, value in pairs(args.settings) do
  if call("HEXISTS", key, name) == 0 then call("HSET", key, name, value) end
end
if args.requiresEncryption then call("HSET", key, "requiresEncryption", 1) end
if args.requiresEncryption == false then call("HDEL", key, "requiresEncryption") end
return { now, call("HGETALL", key) }
