-- @include engine/state/open
-- Stored tasks. `stamp` tells each saved version from every other, and `tick` names the one tick that is awaited.
local function taskKey(kind, space, id) return ownedKey("task:" .. kind, space, id) end

local function openTask(space, id)
  local task = open(taskKey("fields", space, id))
  return task.stamp and task or nil
end

-- Replaces the awaited tick, which the due set holds until its time.
local function awaitTick(task, space, id, tick, atMs)
  local function item() return "tick:" .. table.concat({ task.tick, space, id }, SEP) end
  if task.tick then unschedule(item()) end
  task.tick, task.tickAt = atMs and tick, atMs
  if task.tick then schedule(item(), atMs) end
end

-- Gives up a task's webhook, and its place behind another task.
local function unlinkTask(task, space, id)
  if task.slug then call("HDEL", base .. "task:slugs:" .. space, task.slug) end
  if task.after then call("SREM", taskKey("followers", space, task.after), id) end
end

-- { id, fields as JSON, definition, problem, newest run }
local function showTask(space, id)
  return {
    id,
    cjson.encode(fieldsOf(openTask(space, id))),
    call("GET", taskKey("definition", space, id)),
    call("GET", taskKey("problem", space, id)),
    call("ZREVRANGE", ownedKey("index:task", space, id), 0, 0)[1] or false,
  }
end
