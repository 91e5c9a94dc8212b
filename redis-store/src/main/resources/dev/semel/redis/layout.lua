-- Reads a record, for record.lua or run.lua, which follows this. There is no "#!lua" line on
-- purpose: with one, a full server refuses the whole script, and could not even replay.
--
-- A record is one string: version (1 byte), state (R running, A abandoned, C completed),
-- owner (8 bytes), retention in ms (6 bytes, unless completed), data.
-- A running record's TTL is its lease plus its retention, so it has lapsed once no more than the
-- retention is left. That needs no clock.
--
-- Three keys may stand beside the record of a run:
--   listed  says that the run is unsettled: kind (L lapsed, T taken over since, C completed in
--           doubt), owner (8 bytes), start and follow-up time in ms (6 bytes each), follow-up's queue.
--           It counts only while it fits the record.
--   steps   a hash from a step's number to its entry
--   copy    an unfinished record that is kept only briefly, so that its loss can be told later
local key, released, listed, steps, copy = KEYS[1], KEYS[2], KEYS[3], KEYS[4], KEYS[5]
local operation, owner, ttl, value = ARGV[1], ARGV[2], ARGV[3], ARGV[4]
local NO, YES, RUNNING, LAPSED, COMPLETED, DAMAGED, NEWER = 0, 1, 2, 3, 4, 5, 6
local VACANT = '\1V'

local record
if operation == 'peek' or operation == 'tail' then
  -- The value is how many bytes of the data are wanted.
  record = redis.call('GETRANGE', key, 0, 15 + value)
  if record == '' then record = false end
else
  record = redis.call('GET', key)
end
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

local function fits(note)
  return note and note:sub(2, 9) == holder and (note:sub(1, 1) == 'C') == (mark == 'C')
end

-- A full server lets a script grow a value only after it has written something.
local function makeRoom()
  redis.call('PEXPIRE', key, redis.call('PTTL', key) + 1)
end

