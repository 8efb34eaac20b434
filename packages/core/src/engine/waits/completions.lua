-- @include engine/state/open
-- A deferred call is a hash under its token's digest, which belongs to one run at a time:
-- { run, call, key, token, expiresAt?, outcome?, sum?, closed?, missed? }. `token` and `outcome` are content.
local function completionKey(digest) return base .. "completion:" .. digest end

-- Another run can repeat the call under its idempotency key, and must then give the service the same token.
local function digestKey(idempotencyKey) return base .. "completion-for:" .. idempotencyKey end

local function takeCompletion(run, digest)
  call("HSET", completionKey(digest), "run", refs[run])
  call("SADD", runKey("completions", run), digest)
  run.defers = 1
end
