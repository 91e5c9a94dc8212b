-- The operations that change a record's state. One that changes how the run is listed answers YES
-- and what the key "listed" held before.
--
-- A claim may land after its own release. If it comes through this script, the owner's marker
-- refuses it. If it is a plain SET NX, the key must be taken: by a record, or by VACANT.
local previous, newNote = ARGV[5], ARGV[6]
local COPY_LIFE = 3600000

local function keepTaken()
  local taken = not redis.call('SET', key, VACANT, 'NX', 'PX', ttl)
  if taken and redis.call('PTTL', key) < tonumber(ttl) then redis.call('PEXPIRE', key, ttl) end
end

local function dropKeysBeside()
  if not listed or redis.call('EXISTS', listed, steps, copy) == 0 then return YES end
  local note = redis.call('GET', listed)
  redis.call('DEL', listed, steps, copy)
  return {YES, note or nil}
end

-- Brings the keys beside the record in line with the value that has just been written.
local function written()
  if operation == 'complete' and not newNote then return dropKeysBeside() end
  if not listed then return YES end
  local old = redis.call('GET', listed)
  local note = fits(old) and old
  if newNote then
    note = note and newNote:sub(1, 9) .. note:sub(10, 15) .. newNote:sub(16) or newNote
  elseif note and holder ~= owner then
    note = 'T' .. owner .. note:sub(10, 15) .. struct.pack('>I6', 0)
  end
  if note then redis.call('SET', listed, note, 'PX', ttl) end
  if operation == 'complete' or operation == 'claim' then
    redis.call('DEL', steps)
  else
    redis.call('PEXPIRE', steps, ttl)
  end
  local reported = note and note:sub(1, 1) ~= 'T'
  if not reported and struct.unpack('>I6', value, 11) < COPY_LIFE then
    redis.call('SET', copy, value, 'PX', ttl + COPY_LIFE)
  else
    redis.call('DEL', copy)
  end
  return {YES, old or nil}
end

if operation == 'release' then
  local answer = YES
  if open then
    redis.call('DEL', key)
    answer = dropKeysBeside()
  end
  redis.call('SET', released, '', 'PX', ttl)
  if value == 'plain' and not unreadable then keepTaken() end
  return answer
elseif unreadable then
  return unreadable
elseif not record then
  if (operation == 'claim' or operation == 'complete') and redis.call('EXISTS', released) == 0 then
    redis.call('SET', key, value, 'PX', ttl)
    return written()
  end
  return operation == 'forget' and YES or NO
elseif operation == 'claim' or operation == 'find' then
  return {state(), record}
elseif operation == 'renew' then
  if not open or mark ~= 'R' then return NO end
  redis.call('PEXPIRE', key, ttl)
  if listed then
    redis.call('PEXPIRE', listed, ttl)
    redis.call('PEXPIRE', steps, ttl)
    redis.call('PEXPIRE', copy, ttl + COPY_LIFE)
  end
  return YES
elseif operation == 'forget' then
  if holder ~= owner or state() == RUNNING then return NO end
  redis.call('DEL', key)
  keepTaken()
  return dropKeysBeside()
end

local allowed, already
if operation == 'take-over' or operation == 'reopen' then
  allowed = holder == previous and state() == (operation == 'reopen' and COMPLETED or LAPSED)
  already = holder == owner
else
  allowed, already = open, operation == 'complete' and holder == owner
end
if not allowed then return already and YES or NO end
if redis.pcall('SET', key, value, 'PX', ttl).err then
  makeRoom()
  redis.call('SET', key, value, 'PX', ttl)
end
return written()
