-- @include engine/runs/snapshot engine/state/files engine/state/move
-- Out: { snapshot, the first entries, files, groups }, or false, for each of the first of some runs.
-- Bound: 100 runs, and one piece with the run that passes it.
local found = {}
for index, id in ipairs(args.ids) do
  local run = openRun(id)
  found[index] = run and ENDED[run.state] and not run.isErasing
    and { snapshot(run), readItems(runKey("journal", run), 0, run.entries or 0), readFiles(run), groupsOf(run) } or false
  if bytesLeft < PIECE_BYTES / 8 or itemsLeft < PIECE_ITEMS / 8 or workLeft <= 0 then break end
end
return found
