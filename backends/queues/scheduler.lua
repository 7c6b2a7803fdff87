-- Who gets the next slot and the next thread.

local started = {} -- The payloads that the caller must start.

local function has_slot(domain, slots)
    if call('EXISTS', 'paused:' .. domain) == 1 then
        call('SADD', 'sleeping', domain)
        return false
    end
    return call('ZCARD', 'running:' .. domain) < tonumber(slots or call('HGET', 'slots', domain) or 0)
end

local function free_threads(pool) return threads_of(pool) - call('ZCARD', 'busy:' .. pool) end

-- Slow sites get half of the threads and nobody gets the reserve, except for a lane's first few.
local function has_thread(pool, lane)
    local threads, free = threads_of(pool), free_threads(pool)
    local reserve = math.floor(threads / RESERVE_ONE_IN)
    if free > reserve and not (is_slow(lane) and count('slow ' .. pool) >= threads / 2) then
        return true
    end
    return free > 0 and count(lane) < math.max(1, reserve / 2)
end

-- Lanes are ordered by the threads that they hold, and then by how long they have held that many.
local function rank(lane) return whole(count(lane) * 2 ^ 40 + call('INCR', 'arrivals')) end

local function count_thread(pool, lane, change)
    add(lane, change)
    if is_slow(lane) then add('slow ' .. pool, change) end
    if call('ZSCORE', 'lanes:' .. pool, lane) then call('ZADD', 'lanes:' .. pool, rank(lane), lane) end
end

local function count_bytes(party, payload, sign)
    local bytes = sign * (#payload + JOB_OVERHEAD_BYTES)
    add('bytes', bytes)
    add('bytes ' .. account_of(party), bytes)
end

-- Send a line to the back of its domain's turns. Lines of background work come after all others.
local function requeue_line(party, domain)
    local turns, place = 'turns:' .. domain, first_place(party, domain)
    if place then
        local handicap = tonumber(place) >= BACKGROUND * PRIORITY_STEP and PRIORITY_STEP or 0
        call('ZADD', turns, whole(handicap + call('INCR', 'arrivals')), party)
    else
        call('ZREM', turns, party)
        if call('EXISTS', turns) == 0 then call('HDEL', 'slots', domain) end
    end
end

local function enqueue(id, payload, party, domain, place, slots)
    call('HSET', 'jobs', id, cjson.encode({ domain = domain, party = party }))
    call('HSET', 'payloads', id, payload)
    call('HSET', 'slots', domain, slots)
    call('ZADD', line_of(party, domain), place, id)
    count_bytes(party, payload, 1)
    if call('ZRANK', line_of(party, domain), id) == 0 then requeue_line(party, domain) end
end

local function dequeue(id, party, domain)
    local payload = call('HGET', 'payloads', id)
    call('HDEL', 'payloads', id)
    call('ZREM', line_of(party, domain), id)
    count_bytes(party, payload, -1)
    requeue_line(party, domain)
    return payload
end

local function occupy(id, party, domain, lane, expiry)
    call('HSET', 'jobs', id, cjson.encode({ domain = domain, party = party, lane = lane }))
    call('ZADD', 'running:' .. domain, expiry, id)
    call('ZADD', 'busy:' .. pool_of(party), expiry, id)
    count_thread(pool_of(party), lane, 1)
end

local function start(id, payload, party, domain, lane)
    occupy(id, party, domain, lane, now + slot_life)
    table.insert(started, payload)
end

local function mark_ready(party, domain)
    local place = first_place(party, domain)
    if not place then return end
    local lane = lane_of(party, domain)
    call('ZADD', 'ready:' .. lane, place, domain)
    call('ZADD', 'lanes:' .. pool_of(party), 'NX', rank(lane), lane)
end

local function next_lane(pool)
    if call('EXISTS', 'lanes:' .. pool) == 0 or free_threads(pool) <= 0 then return end
    for _, lane in ipairs(call('ZRANGE', 'lanes:' .. pool, 0, -1)) do
        if has_thread(pool, lane) then return lane end
    end
end

-- Give out the pool's free threads. A domain that has lost its slot is ready again with the next.
local function fill_threads(pool)
    for lane in next_lane, pool do
        local party, domain = lane:match(' (.*)'), call('ZPOPMIN', 'ready:' .. lane)[1]
        if call('EXISTS', 'ready:' .. lane) == 0 then call('ZREM', 'lanes:' .. pool, lane) end
        local id = call('ZRANGE', line_of(party, domain), 0, 0)[1]
        if id and has_slot(domain) then
            if lane == lane_of(party, domain) then
                start(id, dequeue(id, party, domain), party, domain, lane)
            end
            mark_ready(party, domain)
        end
    end
end

-- Offer the domain's free slots to its lines in turn. A line that gets no thread holds no slot.
local function fill_slots(domain)
    for _, party in ipairs(call('ZRANGE', 'turns:' .. domain, 0, -1)) do
        if not has_slot(domain) then return end
        mark_ready(party, domain)
        fill_threads(pool_of(party))
    end
end

-- Free a running job's slot and thread, and pass them on.
local function finish(id)
    local job = cjson.decode(call('HGET', 'jobs', id))
    local pool = pool_of(job.party)
    call('HDEL', 'jobs', id)
    call('ZREM', 'held', id)
    call('ZREM', 'running:' .. job.domain, id)
    call('ZREM', 'busy:' .. pool, id)
    count_thread(pool, job.lane, -1)
    fill_slots(job.domain)
    fill_threads(pool)
end

