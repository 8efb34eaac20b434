-- Run it with `node scripts/luacheck.mjs`, which joins each script with its includes first.
std = "lua51"
read_globals = { "redis", "cjson", "KEYS", "ARGV" }
max_line_length = 130
-- Shared functions take the run as an argument, also where they are included below a script's own `run`.
ignore = { "43[12]/run" }
