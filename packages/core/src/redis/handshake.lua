-- Stores the settings that all processes must agree on, unless they are stored already.
-- Out: the stored settings.
local key = base .. "settings"
for _, name in ipairs(args.checked) do
  local value = call("HGET", key, name)
  if value and value ~= args.settings[name] then return call("HGETALL", key) end
end
for name, value in pairs(args.settings) do
  if call("HEXISTS", key, name) == 0 then call("HSET", key, name, value) end
end
return call("HGETALL", key)
