-- Arguments: a file with the request, and how many numbers to cycle through (0 for all new).
-- Twelve at signs in the request stand for its number.
local head, tail, numbers
local sent = 0

function init(args)
  local text = io.open(args[1], "rb"):read("*a")
  local from, to = text:find(("@"):rep(12), 1, true)
  head, tail = text:sub(1, from - 1), text:sub(to + 1)
  numbers = tonumber(args[2])
end

function request()
  sent = sent + 1
  return head .. string.format("%012d", numbers > 0 and sent % numbers or sent) .. tail
end

function done(summary, latency)
  local e = summary.errors
  io.write(string.format("result %d %d %d %d %d\n", summary.requests, summary.duration,
    latency:percentile(50), latency:percentile(99), e.status + e.connect + e.read + e.write + e.timeout))
end
