-- What every script is wrapped in.
-- KEYS[1]: the prefix of one hash slot's keys. KEYS[2]: the settings, if they are on this server.
-- ARGV[1]: control arguments as JSON.
-- ARGV[2..]: content, which the control arguments point to by index and which is never parsed here: see content.lua.
local call, tonumber, getmetatable = redis.call, tonumber, getmetatable
local base = KEYS[1]
local args = cjson.decode(ARGV[1])
local SEP = "\31"

local clock = call("TIME")
local now = clock[1] * 1000 + math.floor(clock[2] / 1000)

-- Concatenation would print a large number in exponent form.
local function digits(number) return string.format("%.0f", number) end

-- Hashes are read into tables once, changed as tables, and written back when the script returns.
local TEXT = {} -- Filled in from hash-fields.ts.
local opened = {}

-- An opened hash is an empty table in front of its fields, so that every assignment is seen.
local function assign(hash, name, value)
  local meta = getmetatable(hash)
  if meta.__index[name] ~= value then meta.__index[name], meta.changed[name] = value, true end
end

local function open(key)
  if opened[key] then return opened[key] end
  local fields, flat = {}, call("HGETALL", key)
  for i = 1, #flat, 2 do
    local name = flat[i]
    fields[name] = TEXT[name] and flat[i + 1] or tonumber(flat[i + 1])
  end
  opened[key] = setmetatable({}, { __index = fields, __newindex = assign, changed = {} })
  return opened[key]
end

local function fieldsOf(hash) return getmetatable(hash).__index end

local function discard(key)
  opened[key] = nil
  call("DEL", key)
end

local function add(fields, name, amount)
  fields[name] = (fields[name] or 0) + amount
  return fields[name]
end

local function writeBack()
  for key, hash in pairs(opened) do
    local kept, removed = {}, {}
    for name in pairs(getmetatable(hash).changed) do
      if hash[name] == nil then
        removed[#removed + 1] = name
      else
        kept[#kept + 1] = name
        kept[#kept + 1] = hash[name]
      end
    end
    if #kept > 0 then call("HSET", key, unpack(kept)) end
    if #removed > 0 then call("HDEL", key, unpack(removed)) end
  end
end

-- The BullMQ jobs that the caller is to add once the script has returned.
local jobs = {}

-- Messages go out after every write, and a refusal is only reported. A failure amid the writes would leave half of them.
local messages = {}
local function publish(channel, message) messages[#messages + 1] = { channel, message } end

-- A newer release may have raised the stored format since this process last looked.
local FORMAT = nil -- Filled in from hash-fields.ts.
local storedFormat = KEYS[2] and call("HGET", KEYS[2], "format")
if storedFormat and storedFormat ~= FORMAT then return redis.error_reply("FORMAT " .. storedFormat) end

-- A full Redis lets a script grow once it has sent a write that needs no memory.
local RUNS_WHEN_FULL = nil -- Filled in from the script's contract.
if RUNS_WHEN_FULL then call("DEL", base .. "absent") end

local reply = (function()
  -- @body
end)()

writeBack()
local refusal
for _, each in ipairs(messages) do
  local sent = redis.pcall("PUBLISH", each[1], each[2])
  if type(sent) == "table" then refusal = sent.err end
end
return { reply or false, jobs, refusal }
