-- Every operation on a record. There is no "#!lua" line on purpose: with one, a full server
-- refuses the whole script, and could not even replay.
--
-- A record is one string: version (1 byte), state (R running, A abandoned, C completed),
-- owner (8 bytes), retention in ms (6 bytes, unless completed), data.
-- A running record's TTL is its lease plus its retention, so it has lapsed once no more than the
-- retention is left. That needs no clock.
--
-- A claim may land after its own release. If it comes through this script, the owner's marker
-- refuses it. If it is a plain SET NX, the key must be taken: by a record, or by VACANT.
local key, released = KEYS[1], KEYS[2]
local operation, owner, ttl, value, previous = ARGV[1], ARGV[2], ARGV[3], ARGV[4], ARGV[5]
local NO, YES, RUNNING, LAPSED, COMPLETED, DAMAGED, NEWER = 0, 1, 2, 3, 4, 5, 6
local VACANT = '\1V'

local record = redis.call('GET', key)
if record == VACANT then record = false end

local version, mark, holder, unreadable
if record then
  version, mark, holder = record:byte(1), record:sub(2, 2), record:sub(3, 10)
  if version ~= 1 then
    unreadable = version and version > 1 and version < 32 and NEWER or DAMAGED
  elseif #record < (mark == 'C' and 10 or 16) or (mark ~= 'R' and mark ~= 'A' and mark ~= 'C') then
    unreadable = DAMAGED
  end
end
local open = holder == owner and mark ~= 'C' and not unreadable

local function state()
  if mark == 'C' then return COMPLETED end
  local held = mark == 'R' and redis.call('PTTL', key) > struct.unpack('>I6', record, 11)
  return held and RUNNING or LAPSED
end

local function keepTaken()
  local taken = not redis.call('SET', key, VACANT, 'NX', 'PX', ttl)
  if taken and redis.call('PTTL', key) < tonumber(ttl) then redis.call('PEXPIRE', key, ttl) end
end

if operation == 'release' then
  if open then redis.call('DEL', key) end
  redis.call('SET', released, '', 'PX', ttl)
  if value == 'plain' and not unreadable then keepTaken() end
  return YES
elseif unreadable then
  return unreadable
elseif not record then
  if (operation == 'claim' or operation == 'complete') and redis.call('EXISTS', released) == 0 then
    redis.call('SET', key, value, 'PX', ttl)
    return YES
  end
  return operation == 'forget' and YES or NO
elseif operation == 'claim' or operation == 'find' then
  return {state(), record}
elseif operation == 'renew' then
  return open and mark == 'R' and redis.call('PEXPIRE', key, ttl) or NO
elseif operation == 'forget' then
  if holder ~= owner or state() == RUNNING then return NO end
  redis.call('DEL', key)
  keepTaken()
  return YES
end

local allowed, already
if operation == 'take-over' then
  allowed, already = holder == previous and state() == LAPSED, holder == owner
else
  allowed, already = open, operation == 'complete' and holder == owner
end
if allowed and redis.pcall('SET', key, value, 'PX', ttl).err then
  -- A full server lets a script grow a value only after it has written something.
  redis.call('PEXPIRE', key, redis.call('PTTL', key) + 1)
  redis.call('SET', key, value, 'PX', ttl)
end
return (allowed or already) and YES or NO
