-- The domain queues' keys, and what is read from them. memory.py is the same logic in Python.
-- A party is "POOL ACCOUNT", and a lane "SPEED POOL ACCOUNT". Every key starts with "queues:".
--
-- held               sorted set  every job, by time of arrival
-- jobs               hash        job -> JSON: its domain, its party and, once started, its lane
-- payloads           hash        job -> payload, while it waits
-- arrivals           string      the counter that orders jobs and turns
-- line:PARTY DOMAIN  sorted set  waiting jobs by place: priority, then arrival
-- turns:DOMAIN       sorted set  the parties that have a line, next one first
-- slots              hash        domain -> number of slots, while it has a line
-- running:DOMAIN     sorted set  the jobs that hold a slot, by expiry
-- speed:DOMAIN       string      "quick" or "slow"; absent for a new site
-- paused:DOMAIN      string      exists while the domain is paused
-- sleeping           set         the paused domains that have a line
-- ready:LANE         sorted set  the domains where only a thread is lacking, by first job's place
-- lanes:POOL         sorted set  the lanes that have a ready domain, next one first
-- busy:POOL          sorted set  the jobs that hold a thread, by expiry
-- workers:POOL       sorted set  "THREADS WORKER", by the expiry of the announcement
-- pools              set         the pools that are in use
-- counts             hash        threads by lane and "slow POOL"; "bytes" and "bytes ACCOUNT"
-- max_bytes          string      the latest result of max_bytes()

local RESERVE_ONE_IN, SPEED_MEMORY_SECONDS, JOB_OVERHEAD_BYTES, BACKLOG_TO_ROOM = 20, 600, 500, 8
local HEAD, BACKGROUND, PRIORITY_STEP = 0, 2, 2 ^ 48
-- Shares of maxmemory. New jobs are refused above the first, so that results still fit.
local ADMIT_BELOW, SHED_ABOVE = 0.75, 0.9

local slot_life, slow_after = tonumber(ARGV[2]), tonumber(ARGV[3])
local configured_bytes, default_threads = tonumber(ARGV[4]), tonumber(ARGV[5])

local function call(command, key, ...) return redis.call(command, 'queues:' .. key, ...) end

-- A full Redis lets a script write only if its first write is one that can free memory.
call('DEL', 'nothing')

local clock = redis.call('TIME')
local now = clock[1] * 1000 + math.floor(clock[2] / 1000)

local function whole(number) return string.format('%.0f', number) end
local function pool_of(party) return party:match('^(.*) ') end
local function account_of(party) return party:match('[^ ]*$') end
local function line_of(party, domain) return 'line:' .. party .. ' ' .. domain end
local function is_slow(lane) return lane:sub(1, 5) == 'slow ' end

local function lane_of(party, domain)
    return (call('GET', 'speed:' .. domain) or 'new') .. ' ' .. party
end

local function first_place(party, domain)
    return call('ZRANGE', line_of(party, domain), 0, 0, 'WITHSCORES')[2]
end

local function count(name) return tonumber(call('HGET', 'counts', name) or 0) end

local function add(name, amount)
    if call('HINCRBY', 'counts', name, amount) == 0 then call('HDEL', 'counts', name) end
end

local known_threads = {}

local function threads_of(pool)
    if not known_threads[pool] then
        local total = 0
        for _, worker in ipairs(call('ZRANGEBYSCORE', 'workers:' .. pool, now, '+inf')) do
            total = total + (worker:match('^%d+') or 0)
        end
        known_threads[pool] = total > 0 and total or default_threads
    end
    return known_threads[pool]
end

-- The bytes by which Redis is below this share of maxmemory. Endless without maxmemory or INFO.
local function room_below(share)
    local info = redis.pcall('INFO', 'memory')
    local most = type(info) == 'string' and tonumber(info:match('\nmaxmemory:(%d+)')) or 0
    if most == 0 then return math.huge end
    return math.floor(most * share) - info:match('\nused_memory:(%d+)')
end

-- The memory that waiting jobs may take. Kept for a moment, because INFO is slow.
local function max_bytes()
    local bytes = call('GET', 'max_bytes')
    if not bytes then
        bytes = math.max(0, math.min(configured_bytes, count('bytes') + room_below(ADMIT_BELOW)))
        call('SET', 'max_bytes', whole(bytes), 'PX', 100)
    end
    return tonumber(bytes)
end

