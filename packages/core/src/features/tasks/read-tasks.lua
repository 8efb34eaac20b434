-- @include features/tasks/tasks
-- Out: { tasks, are there more }.
-- Bound: 100 tasks, and one piece with the task that passes it.
local MAX_BYTES = 131072
local space = args.space

if not args.limit then
  local id = args.id or call("HGET", base .. "task:slugs:" .. space, args.slug)
  return { id and openTask(space, id) and { showTask(space, id) } or {}, 0 }
end

local from = args.after and "(" .. args.after or "-"
local found, bytes = {}, 0
for _, id in ipairs(call("ZRANGEBYLEX", base .. "task:ids:" .. space, from, "+", "LIMIT", 0, args.limit + 1)) do
  if #found == args.limit or bytes > MAX_BYTES then return { found, 1 } end
  found[#found + 1] = showTask(space, id)
  bytes = bytes + #found[#found][3]
end
return { found, 0 }
