-- @include engine/runs/snapshot
-- Out: a snapshot, or false, for each of the first of some runs. Bound: 100 runs, and one piece with the run that passes it.
local found = {}
for index, id in ipairs(args.ids) do
  local run = openRun(id)
  found[index] = run and snapshot(run) or false
  if bytesLeft < PIECE_BYTES / 8 then break end
end
return found
