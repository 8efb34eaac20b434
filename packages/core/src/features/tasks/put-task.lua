-- @include redis/content features/tasks/tasks
-- Saves a task, unless it has changed since the caller read it.
-- Out: { "saved", the task }, or { why not, details }.
-- Bound: one task, and a look at each of the space's 10,000 that it comes after.
local space, id, fields = args.space, args.id, args.fields
local ids, slugs = base .. "task:ids:" .. space, base .. "task:slugs:" .. space
local old = openTask(space, id) or {}

if old.stamp == args.stamp then return { "saved", showTask(space, id) } end
if old.stamp ~= args.replaces then return { "raced" } end
if args.isSame then
  -- Written again all the same, which is how a task moves to a new encryption key.
  storeContent(taskKey("definition", space, id), args.definition)
  return { "saved", showTask(space, id) }
end

if not old.stamp and args.isFull then return { "full" } end
if not old.stamp and call("ZCARD", ids) >= args.maxTasks then return { "crowded" } end
local holder = fields.slug and call("HGET", slugs, fields.slug)
if holder and holder ~= id then return { "slug", { holder } } end

if fields.after and fields.after ~= old.after then
  local chain, link = { id }, fields.after
  while link do
    chain[#chain + 1] = link
    if link == id then return { "cycle", chain } end
    link = call("HGET", taskKey("fields", space, link), "after")
  end
  if not openTask(space, fields.after) then return { "unknown" } end
  if call("SCARD", taskKey("followers", space, fields.after)) >= args.maxFollowers then return { "followers" } end
end

local task = open(taskKey("fields", space, id))
unlinkTask(task, space, id)
task.stamp, task.enabled, task.slug, task.after = args.stamp, fields.enabled, fields.slug, fields.after
task.created, task.updated = task.created or now, now
add(task, "version", 1)
if task.slug then call("HSET", slugs, task.slug, id) end
if task.after then call("SADD", taskKey("followers", space, task.after), id) end
local hasFired = args.isOneShot and args.tickAt == task.firedAt
if not args.keepsTick then awaitTick(task, space, id, args.stamp, not hasFired and args.tickAt or nil) end
storeContent(taskKey("definition", space, id), args.definition)
call("DEL", taskKey("problem", space, id))
call("ZADD", ids, 0, id)
return { "saved", showTask(space, id) }
