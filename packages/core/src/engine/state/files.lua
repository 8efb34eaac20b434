-- @include redis/pieces engine/state/open
-- A run's attachments, or about their length if there is no room for them, or false if it has none.
local function readFiles(run)
  if run.filePieces then return run.filePieces * PIECE_BYTES end
  return run.hasFiles and readText(runKey("files", run)) or false
end
