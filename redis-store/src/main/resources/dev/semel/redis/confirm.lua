-- Says for each key whether this server has a write, which two arguments give as owner and state,
-- or as a step's number and '#'.
-- It also writes one of those keys again, since WAIT counts only its own connection's writes.
-- A full server takes PEXPIRE too.
local found, last = {}, nil
for i, key in ipairs(KEYS) do
  local owner, state = ARGV[2 * i - 1], ARGV[2 * i]
  if state == '#' then
    found[i] = redis.call('HEXISTS', key, owner)
  else
    local value = redis.call('GET', key)
    found[i] = value and value:sub(3, 10) == owner and value:sub(2, 1 + #state) == state and 1 or 0
  end
  if found[i] == 1 then last = key end
end
if last and redis.call('PEXPIRE', last, redis.call('PTTL', last) + 1) == 0 then
  return redis.error_reply('ERR the key has just expired')
end
return found
