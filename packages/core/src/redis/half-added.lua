-- Deletes those of some BullMQ jobs that are stored and in none of their queue's lists.
-- Bound: the jobs of one script.
for _, job in ipairs(args.jobs) do
  local queue = base .. job.queue
  local isListed = call("ZSCORE", queue .. "prioritized", job.id) or call("ZSCORE", queue .. "delayed", job.id)
    or call("LPOS", queue .. "active", job.id) or call("LPOS", queue .. "wait", job.id)
  if not isListed then call("DEL", queue .. job.id) end
end
