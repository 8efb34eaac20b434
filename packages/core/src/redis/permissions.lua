-- Out: those of the commands that this user may not send. Before Redis 7, only the channels can be asked about.
-- Bound: the commands that runlease sends.
local denied, key = {}, base .. "absent"
for _, name in ipairs(args.commands) do
  local isAllowed
  if redis.acl_check_cmd then
    local isKnown, answer = pcall(redis.acl_check_cmd, name, key, key, key)
    -- Some servers refuse the question itself, which says nothing about the user.
    isAllowed = answer or not isKnown
  else
    isAllowed = name ~= "PUBLISH" or type(redis.pcall("PUBLISH", key, "")) ~= "table"
  end
  if not isAllowed then denied[#denied + 1] = name end
end
return denied
