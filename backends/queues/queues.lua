-- The domain queues. ARGV is the operation, the slot timeout in milliseconds, then the arguments.
--
-- queues:domains    hash        domain -> number of slots, while it has jobs
-- queues:payloads   hash        job -> payload, while it waits
-- queues:held       sorted set  every job, by time of arrival
-- queues:waiting:D  sorted set  jobs by priority, then arrival
-- queues:running:D  sorted set  jobs by the time when their slot expires
-- queues:paused:D   string      exists while the queue is paused

local clock = redis.call('TIME')
local now = clock[1] * 1000 + math.floor(clock[2] / 1000)
local slot_life = tonumber(ARGV[2])

local function fill_slots(domain, started)
    local waiting, running = 'queues:waiting:' .. domain, 'queues:running:' .. domain
    for _, job in ipairs(redis.call('ZRANGEBYSCORE', running, '-inf', now)) do
        redis.call('ZREM', running, job)
        redis.call('ZREM', 'queues:held', job)
    end
    if redis.call('EXISTS', 'queues:paused:' .. domain) == 1 then return started end

    local slots = tonumber(redis.call('HGET', 'queues:domains', domain) or 0)
    local taken = redis.call('ZCARD', running)
    while taken < slots do
        local job = redis.call('ZPOPMIN', waiting)[1]
        if not job then break end
        table.insert(started, redis.call('HGET', 'queues:payloads', job))
        redis.call('HDEL', 'queues:payloads', job)
        redis.call('ZADD', running, now + slot_life, job)
        taken = taken + 1
    end
    if taken == 0 then redis.call('HDEL', 'queues:domains', domain) end
    return started
end

local operations = {}

function operations.push(domain, job, payload, priority, slots, capacity)
    if redis.call('ZSCORE', 'queues:held', job) then return {} end
    local waiting = 'queues:waiting:' .. domain
    if redis.call('ZCARD', waiting) >= tonumber(capacity) then return false end
    local place = priority * 2 ^ 48 + redis.call('INCR', 'queues:arrivals')
    redis.call('ZADD', waiting, string.format('%.0f', place), job)
    redis.call('ZADD', 'queues:held', now, job)
    redis.call('HSET', 'queues:payloads', job, payload)
    redis.call('HSET', 'queues:domains', domain, slots)
    return fill_slots(domain, {})
end

function operations.release(domain, job)
    if redis.call('ZREM', 'queues:running:' .. domain, job) == 0 then return {} end
    redis.call('ZREM', 'queues:held', job)
    return fill_slots(domain, {})
end

function operations.reap()
    local started = {}
    for _, domain in ipairs(redis.call('HKEYS', 'queues:domains')) do
        fill_slots(domain, started)
    end
    return started
end

function operations.pause(domain, duration)
    local paused = 'queues:paused:' .. domain
    if redis.call('PTTL', paused) < tonumber(duration) then
        redis.call('SET', paused, 1, 'PX', duration)
    end
end

function operations.backlog()
    local waiting = redis.call('HLEN', 'queues:payloads')
    local oldest = redis.call('ZRANGE', 'queues:held', 0, 0, 'WITHSCORES')[2] or now
    return { waiting, redis.call('ZCARD', 'queues:held') - waiting, now - oldest }
end

return operations[ARGV[1]](unpack(ARGV, 3))
