-- The operations on the sorted sets through which runs are found. All of a call's keys are in one
-- slot. As in layout.lua, there is no "#!lua" line.
local operation, key = ARGV[1], KEYS[1]

-- The first PEXPIRE is a write, after which even a full server takes the member.
local function add(set, score, member, life)
  local left = math.max(redis.call('PTTL', set), tonumber(life))
  redis.call('PEXPIRE', set, left)
  redis.call('ZADD', set, score, member)
  redis.call('PEXPIRE', set, left)
end

if operation == 'add' then
  add(key, ARGV[2], ARGV[3], ARGV[4])
elseif operation == 'postpone' then
  if redis.call('ZREM', key, ARGV[3]) == 1 then add(key, ARGV[2], ARGV[3], ARGV[4]) end
elseif operation == 'update' then
  -- For each key a score and a member. No score removes the member.
  for i, set in ipairs(KEYS) do
    local score, member = ARGV[2 * i + 1], ARGV[2 * i + 2]
    if score == '' then redis.call('ZREM', set, member) else add(set, score, member, ARGV[2]) end
  end
elseif operation == 'until' then
  return redis.call('ZRANGE', key, '-inf', ARGV[2], 'BYSCORE', 'LIMIT', ARGV[3], ARGV[4])
elseif operation == 'after' then
  return redis.call('ZRANGE', key, ARGV[2], '+', 'BYLEX', 'LIMIT', 0, ARGV[3])
elseif operation == 'totals' then
  return {redis.call('ZCARD', key), redis.call('ZRANGE', key, 0, 0)[1]}
elseif operation == 'time' then
  return redis.call('TIME')
elseif operation == 'try' then
  -- Answers with each command that fails, and its error. It leaves nothing under the key.
  local failed = {}
  for _, command in ipairs({
    {'get', key}, {'set', key, '', 'XX'}, {'exists', key}, {'pttl', key}, {'pexpire', key, 1},
    {'time'}, {'getrange', key, 0, 0}, {'zadd', key, 'XX', 0, ''}, {'zrem', key, ''},
    {'zrange', key, 0, 0, 'BYSCORE'}, {'zcard', key}, {'hexists', key, ''}, {'hgetall', key},
    {'hsetnx', key, '', ''}, {'del', key}, {'scan', 0, 'COUNT', 1}
  }) do
    local answer = redis.pcall(unpack(command))
    if type(answer) == 'table' and answer.err then
      failed[#failed + 1] = command[1] .. ' ' .. answer.err
    end
  end
  return failed
end
return {}
