-- Checks that this server has a write, given as owner and state, and writes the key again. WAIT
-- counts only its own connection's writes. A full server takes PEXPIRE too.
local value = redis.call('GET', KEYS[1])
if value and value:sub(3, 10) == ARGV[1] and value:sub(2, 1 + #ARGV[2]) == ARGV[2] then
  return redis.call('PEXPIRE', KEYS[1], redis.call('PTTL', KEYS[1]) + 1)
end
return 0
