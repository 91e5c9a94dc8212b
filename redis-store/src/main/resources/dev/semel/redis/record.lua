-- Every operation on a record. There is no "#!lua" line on purpose: with one, a full server
-- refuses the whole script, and could not even replay.
--
-- A record is one string: version (1 byte), state (R running, A abandoned, C completed),
-- owner (8 bytes), retention in ms (6 bytes, unless completed), data.
-- A running record's TTL is its lease plus its retention, so it has lapsed once no more than the
-- retention is left. That needs no clock.
local key, released = KEYS[1], KEYS[2]
local operation, owner, ttl, value, previous = ARGV[1], ARGV[2], ARGV[3], ARGV[4], ARGV[5]
local NO, YES, RUNNING, LAPSED, COMPLETED, DAMAGED, NEWER = 0, 1, 2, 3, 4, 5, 6

local record = redis.call('GET', key)

if not record then
  if operation == 'claim' or operation == 'complete' then
    if redis.call('EXISTS', released) == 1 then return {NO} end
    redis.call('SET', key, value, 'NX', 'PX', ttl)
    return {YES}
  elseif operation == 'release' then
    redis.call('SET', released, '', 'PX', ttl)
  end
  return {operation == 'forget' and YES or NO}
end

local version, mark, holder = record:byte(1), record:sub(2, 2), record:sub(3, 10)
local state
if version ~= 1 then
  state = version and version > 1 and version < 32 and NEWER or DAMAGED
elseif mark == 'C' and #record >= 10 then
  state = COMPLETED
elseif #record < 16 or (mark ~= 'R' and mark ~= 'A') then
  state = DAMAGED
elseif mark == 'R' and redis.call('PTTL', key) > struct.unpack('>I6', record, 11) then
  state = RUNNING
else
  state = LAPSED
end
local open = holder == owner and (state == RUNNING or state == LAPSED)

if operation == 'release' then
  if open then redis.call('DEL', key) end
  redis.call('SET', released, '', 'PX', ttl)
  return {YES}
elseif operation == 'claim' or operation == 'find' or state >= DAMAGED then
  return {state, record}
elseif operation == 'renew' then
  return {open and mark == 'R' and redis.call('PEXPIRE', key, ttl) or NO}
elseif operation == 'forget' then
  return {holder == owner and state ~= RUNNING and redis.call('DEL', key) or NO}
end

local allowed, already
if operation == 'take-over' then
  allowed, already = holder == previous and state == LAPSED, holder == owner
else
  allowed, already = open, operation == 'complete' and holder == owner
end
if allowed then
  -- A full server lets a script grow a value only after it has written something.
  redis.call('PEXPIRE', key, ttl + 1000)
  redis.call('SET', key, value, 'PX', ttl)
end
return {(allowed or already) and YES or NO}
