-- @include engine/state/open
-- Exchanges and runs that belong to no conversation any more, or not yet, are set aside under an id, and listed as
-- due. Whoever set them aside goes on at once. If it dies, the reconciler erases them.
local function asideKey(id, kind) return base .. "aside:" .. id .. ":" .. kind end

local function discardAfter(id, delayMs) schedule("discard:" .. id, now + delayMs) end
