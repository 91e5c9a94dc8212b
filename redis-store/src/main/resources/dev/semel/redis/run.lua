-- The operations on a run that leave its record's state as it is.

if operation == 'peek' then
  if not record or unreadable then
    return {NO, redis.call('GETRANGE', copy, 0, 15 + value), '', 0, 0}
  end
  local note, left = redis.call('GET', listed), redis.call('PTTL', key)
  local retention = mark == 'C' and left or struct.unpack('>I6', record, 11)
  return {state(), record, fits(note) and note or '', left, retention}
elseif unreadable then
  return unreadable
end

if operation == 'tail' then
  -- The record with its data from an offset on.
  if not record then return NO end
  local head = mark == 'C' and 10 or 16
  return {state(), record:sub(1, head) .. redis.call('GETRANGE', key, head + ARGV[5], -1)}
elseif operation == 'append' then
  if not open or mark ~= 'R' then return NO end
  makeRoom()
  redis.call('HSETNX', steps, ARGV[5], value)
  redis.call('PEXPIRE', steps, redis.call('PTTL', key) + 1)
  return YES
elseif operation == 'steps' then
  -- For each step its number, up to as many bytes of its entry as the value says, and its size.
  local fields, entries = record and mark ~= 'C' and redis.call('HGETALL', steps) or {}, {}
  for i = 1, #fields, 2 do
    local entry, most = fields[i + 1], tonumber(value)
    entries[#entries + 1] = {fields[i], #entry > most and entry:sub(1, most) or entry, #entry}
  end
  return {YES, entries}
elseif operation == 'rewrite' then
  if holder ~= owner or mark ~= 'C' then return NO end
  local old = redis.call('GET', listed)
  makeRoom()
  redis.call('SET', key, value, 'KEEPTTL')
  if fits(old) then redis.call('SET', listed, old:sub(1, 15) .. struct.pack('>I6', 0), 'KEEPTTL') end
  return {YES, old or nil}
end

-- What is left is 'enlist'. The value is the new note, with a start of 0 if that is not known.
if holder ~= owner then
  local expired = redis.call('GET', copy)
  return expired and expired:sub(3, 10) == owner and redis.call('DEL', copy) or NO
end
local old, now = redis.call('GET', listed), tonumber(ARGV[5])
local isListed, isLapsed = fits(old), state() == LAPSED
local isLost = isLapsed and not (isListed and old:sub(1, 1) == 'L')
if not isLost and not isListed then return NO end

local start, left = value:sub(10, 15), redis.call('PTTL', key)
if isListed then
  start = old:sub(10, 15)
elseif struct.unpack('>I6', start) == 0 then
  start = struct.pack('>I6', now + left - struct.unpack('>I6', record, 11))
end
makeRoom()
local kind = isLost and 'L' or old:sub(1, 1)
redis.call('SET', listed, kind .. owner .. start .. value:sub(16), 'PX', left + 1)
if isLost then redis.call('DEL', copy) end
return {isLost and YES or NO, old or nil}
