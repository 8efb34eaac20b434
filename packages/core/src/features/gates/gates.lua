-- Out: the time, and each model that has a gate with its state as JSON.
-- Bound: 100 gates.
local gates = {}
for _, model in ipairs(call("ZRANGE", base .. "gates", 0, -1)) do
  local state = call("GET", base .. "gate:" .. model)
  if state then gates[#gates + 1] = { model, state } end
end
return { now, gates }
