-- ARGV is the operation, the four options that state.lua reads, and the operation's arguments.

local SHED_AT_ONCE = 5000

local operations = {}

-- Returns the payloads to start, or the name of the bound that refuses the job.
function operations.push(domain, id, payload, priority, account, pool, slots, capacity)
    if call('ZSCORE', 'held', id) then return started end
    local party = pool .. ' ' .. account
    local lane = lane_of(party, domain)
    local can_start = call('EXISTS', 'turns:' .. domain) == 0
        and has_slot(domain, slots)
        and has_thread(pool, lane)
    if tonumber(priority) ~= HEAD then
        local share = can_start and 0 or count('bytes ' .. account)
        if share >= BACKLOG_TO_ROOM * (max_bytes() - count('bytes')) then return 'memory' end
        if not can_start and call('ZCARD', line_of(party, domain)) >= tonumber(capacity) then
            return 'line'
        end
    end
    call('ZADD', 'held', now, id)
    call('SADD', 'pools', pool)
    if can_start then
        start(id, payload, party, domain, lane)
    else
        local place = whole(priority * PRIORITY_STEP + call('INCR', 'arrivals'))
        enqueue(id, payload, party, domain, place, slots)
        fill_slots(domain)
    end
    return started
end

local function release(domain, id)
    local expiry = call('ZSCORE', 'running:' .. domain, id)
    if expiry then
        local speed = now - (expiry - slot_life) >= slow_after and 'slow' or 'quick'
        call('SET', 'speed:' .. domain, speed, 'EX', SPEED_MEMORY_SECONDS)
        finish(id)
    end
end

-- The arguments are pairs of a domain and a job's id.
function operations.release(...)
    local jobs = { ... }
    for i = 1, #jobs, 2 do release(jobs[i], jobs[i + 1]) end
    return started
end

-- Drop the newest waiting jobs of a nearly full Redis. Their rows are queued again, or refused.
local function shed()
    if room_below(SHED_ABOVE) > 0 then return end
    local bytes_to_keep = count('bytes') + room_below(ADMIT_BELOW)
    for _, id in ipairs(call('ZREVRANGE', 'held', 0, SHED_AT_ONCE - 1)) do
        if count('bytes') <= bytes_to_keep then return end
        local job = cjson.decode(call('HGET', 'jobs', id))
        if not job.lane then
            dequeue(id, job.party, job.domain)
            call('HDEL', 'jobs', id)
            call('ZREM', 'held', id)
        end
    end
end

function operations.reap()
    shed()
    for _, pool in ipairs(call('SMEMBERS', 'pools')) do
        call('ZREMRANGEBYSCORE', 'workers:' .. pool, '-inf', now)
        for _, id in ipairs(call('ZRANGEBYSCORE', 'busy:' .. pool, '-inf', now)) do finish(id) end
        fill_threads(pool)
    end
    for _, domain in ipairs(call('SMEMBERS', 'sleeping')) do
        call('SREM', 'sleeping', domain)
        fill_slots(domain)
    end
    return started
end

function operations.pause(domain, duration)
    if call('PTTL', 'paused:' .. domain) < tonumber(duration) then
        call('SET', 'paused:' .. domain, 1, 'PX', duration)
    end
end

function operations.backlog()
    local waiting = call('HLEN', 'payloads')
    local oldest = call('ZRANGE', 'held', 0, 0, 'WITHSCORES')[2] or now
    return { waiting, call('ZCARD', 'held') - waiting, math.max(0, now - oldest) }
end

function operations.usage()
    local usage = { count('bytes'), max_bytes() }
    for _, pool in ipairs(call('SMEMBERS', 'pools')) do
        local busy = call('ZCARD', 'busy:' .. pool)
        table.insert(usage, { pool, threads_of(pool), busy, count('slow ' .. pool) })
    end
    return usage
end

return operations[ARGV[1]](unpack(ARGV, 6))
