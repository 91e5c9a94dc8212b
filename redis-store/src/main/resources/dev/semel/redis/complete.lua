-- Completes many records, each if its owner is still running it. layout.lua describes a record.
-- After the word "complete", ARGV has a TTL and a value for each key. The answer has a 1 for each
-- record that was completed, and a 0 for each that is left to record.lua.
local done = {}
for i, key in ipairs(KEYS) do
  local record, ttl, value = redis.call('GET', key), ARGV[2 * i], ARGV[2 * i + 1]
  local running = record and record:sub(1, 10) == '\1R' .. value:sub(3, 10)
  done[i] = running and not redis.pcall('SET', key, value, 'PX', ttl).err and 1 or 0
end
return done
