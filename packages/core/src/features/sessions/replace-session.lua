-- @include engine/runs/erasing
-- Replaces a conversation with an imported one, or erases it together with its runs.
-- Out: "replaced", "missing" or "busy".
local function key(kind) return ownedKey("session:" .. kind, args.space, args.session) end
local imported = args.imported
local ids = call("LRANGE", key("exchanges"), 0, -1)

if imported and ids[1] and imported.exchanges[1] and ids[1] == imported.exchanges[1].id then return "replaced" end
if call("EXISTS", key("line")) == 1 then return "busy" end
for _, id in ipairs(ids) do dropExchange(args.space, args.session, id) end
call("DEL", key("label"))

if imported then
  for _, exchange in ipairs(imported.exchanges) do
    call("RPUSH", base .. "journal:" .. exchange.id, digits(now) .. " " .. ARGV[exchange.entry])
    call("RPUSH", key("exchanges"), exchange.id)
  end
  if imported.label then call("SET", key("label"), ARGV[imported.label]) end
  return "replaced"
end

local runs = call("ZRANGE", ownedKey("index:session", args.space, args.session), 0, -1)
for _, id in ipairs(runs) do eraseTree(openRun(id)) end
return #ids + #runs > 0 and "replaced" or "missing"
