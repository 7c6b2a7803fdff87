-- Asks for the targets on standard input in turn, and ends with the fields of a load.Outcome.
-- JSON after a target is posted.
local requests, position = {}, 0

function init()
  for line in io.lines() do
    local target, json = line:match("(%S+) ?(.*)")
    local body = json ~= "" and json or nil
    wrk.headers["Content-Type"] = body and "application/json"
    requests[#requests + 1] = wrk.format(body and "POST" or "GET", target, nil, body)
  end
end

function request()
  position = position % #requests + 1
  return requests[position]
end

function done(summary, latency)
  local errors = 0
  for _, count in pairs(summary.errors) do
    errors = errors + count
  end
  print(summary.requests, errors, summary.duration / 1e6,
    latency:percentile(50) / 1e3, latency:percentile(95) / 1e3, latency:percentile(99) / 1e3)
end
