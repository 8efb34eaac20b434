-- @include features/tasks/tasks
-- Deletes a task, and leaves its runs alone. In: space, id. Out: 1, or nil.
-- Bound: one task.
local space, id = args.space, args.id
local task = openTask(space, id)
if not task then return nil end
unlinkTask(task, space, id)
awaitTick(task, space, id)
call("ZREM", base .. "task:ids:" .. space, id)
call("UNLINK", taskKey("definition", space, id), taskKey("problem", space, id))
discard(taskKey("fields", space, id))
return 1
