-- Arguments: method, body file, key prefix, and how many keys to cycle through (0 for all new).
local head, tail, keys
local sent = 0

function init(args)
  keys = tonumber(args[4])
  local body = args[1] == "POST" and io.open(args[2]):read("*a") or nil
  local headers = { ["Content-Type"] = "application/json", ["Idempotency-Key"] = args[3] .. "-@@" }
  head, tail = wrk.format(args[1], nil, headers, body):match("^(.*)@@(.*)$")
end

function request()
  sent = sent + 1
  return head .. (keys > 0 and sent % keys or sent) .. tail
end

function done(summary, latency)
  local e = summary.errors
  io.write(string.format("result %d %d %d %d %d\n", summary.requests, summary.duration,
    latency:percentile(50), latency:percentile(99), e.status + e.connect + e.read + e.write + e.timeout))
end
