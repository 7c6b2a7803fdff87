-- Takes over the jobs of format 1, which has one line for each domain and knows no accounts:
--
-- domains         hash        domain -> number of slots, while it has jobs
-- waiting:DOMAIN  sorted set  jobs by place

local function upgrade(domain, slots)
    local running = call('ZRANGE', 'running:' .. domain, 0, -1, 'WITHSCORES')
    for i = 1, #running, 2 do
        if call('HEXISTS', 'jobs', running[i]) == 0 then
            occupy(running[i], 'fetch ', domain, lane_of('fetch ', domain), running[i + 1])
        end
    end
    local waiting = call('ZRANGE', 'waiting:' .. domain, 0, -1, 'WITHSCORES')
    for i = 1, #waiting, 2 do
        local payload = call('HGET', 'payloads', waiting[i])
        local pool = payload:match('"([^"]*)"%]$') or 'fetch' -- The last field of its JSON array.
        call('SADD', 'pools', pool)
        enqueue(waiting[i], payload, pool .. ' ', domain, waiting[i + 1], slots)
    end
    call('DEL', 'waiting:' .. domain)
    call('SADD', 'pools', 'fetch')
    call('SADD', 'sleeping', domain) -- So that the next reap offers its slots.
end

local old_domains = call('HGETALL', 'domains')
for i = 1, #old_domains, 2 do
    upgrade(old_domains[i], old_domains[i + 1])
    call('HDEL', 'domains', old_domains[i])
end

