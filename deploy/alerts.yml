# Example Prometheus rules for 99.9% availability over 30 days. They assume `job="linkcard"`.
groups:
  - name: linkcard-availability
    rules:
      - record: linkcard:errors:ratio5m
        expr: sum(rate(linkcard_requests_total{status=~"5.."}[5m])) / sum(rate(linkcard_requests_total{route!="health"}[5m]))
      - record: linkcard:errors:ratio30m
        expr: sum(rate(linkcard_requests_total{status=~"5.."}[30m])) / sum(rate(linkcard_requests_total{route!="health"}[30m]))
      - record: linkcard:errors:ratio1h
        expr: sum(rate(linkcard_requests_total{status=~"5.."}[1h])) / sum(rate(linkcard_requests_total{route!="health"}[1h]))
      - record: linkcard:errors:ratio6h
        expr: sum(rate(linkcard_requests_total{status=~"5.."}[6h])) / sum(rate(linkcard_requests_total{route!="health"}[6h]))
      - record: linkcard:hits:ratio5m
        expr: sum(rate(linkcard_requests_total{route="preview",outcome="hit"}[5m])) / sum(rate(linkcard_requests_total{route="preview",outcome!=""}[5m]))

      - alert: LinkcardErrorsFast
        expr: linkcard:errors:ratio1h > 14.4 * 0.001 and linkcard:errors:ratio5m > 14.4 * 0.001
        labels: {severity: page}
        annotations: {summary: An hour has used 2% of the month's error budget.}
      - alert: LinkcardErrorsSlow
        expr: linkcard:errors:ratio6h > 6 * 0.001 and linkcard:errors:ratio30m > 6 * 0.001
        labels: {severity: page}
        annotations: {summary: Six hours have used 5% of the month's error budget.}
      - alert: LinkcardWebDown # A dead process counts no errors.
        expr: absent(linkcard_requests_total)
        for: 2m
        labels: {severity: page}
        annotations: {summary: No web process reports.}
      - alert: LinkcardProcessDown
        expr: up{job="linkcard"} == 0
        for: 5m
        labels: {severity: ticket}
        annotations: {summary: "{{ $labels.instance }} does not answer."}
      - alert: LinkcardPartDown
        expr: max by (part) (linkcard_part_up) == 0
        for: 2m
        labels: {severity: page}
        annotations: {summary: "Not at work: {{ $labels.part }}. Run linkcard doctor."}
      - alert: LinkcardDiskFull
        expr: max by (part) (linkcard_disk_full) == 1
        labels: {severity: page}
        annotations: {summary: "The disk of the {{ $labels.part }} is full. Reads go on until it has room."}

  - name: linkcard-web-bounds
    rules:
      - alert: LinkcardWebNearBound # One owner stops at three quarters.
        expr: max by (resource) (avg_over_time(linkcard_web_used[10m]) / linkcard_web_bound) > 0.7
        for: 10m
        labels: {severity: ticket}
        annotations: {summary: "{{ $labels.resource }} stays near its bound. Add web workers, or look for one busy account."}
      - alert: LinkcardWebRefuses
        expr: sum by (resource) (rate(linkcard_web_refusals_total[5m])) > 0
        for: 10m
        labels: {severity: ticket}
        annotations: {summary: "Requests are refused at the bound of {{ $labels.resource }}."}
      - alert: LinkcardQueriesTimeOut
        expr: sum(rate(linkcard_web_dropped_total{reason="slow_query"}[10m])) > 0.1
        for: 10m
        labels: {severity: ticket}
        annotations: {summary: Queries keep being stopped. Run linkcard doctor to check the search index.}
      - alert: LinkcardClientsStall
        expr: sum(rate(linkcard_web_dropped_total{reason="idle_client"}[10m])) > 1
        for: 10m
        labels: {severity: ticket}
        annotations: {summary: Many uploads stall. Limit connections by address at the proxy.}

  - name: linkcard-quality
    rules:
      - alert: LinkcardCachedCardsSlow
        expr: histogram_quantile(0.99, sum by (le) (rate(linkcard_request_seconds_bucket{route="preview",outcome="hit"}[10m]))) > 0.1
        for: 10m
        labels: {severity: ticket}
        annotations: {summary: More than 1% of cached cards take over 100 ms.}
      - alert: LinkcardQueueOld
        expr: max(linkcard_queue_oldest_seconds) > 120 and max(linkcard_queue_waiting) > 1000
        for: 10m
        labels: {severity: ticket}
        annotations: {summary: "Fetches wait for minutes. Add workers, or look for one slow domain."}
      - alert: LinkcardFetchesFail
        expr: sum(rate(linkcard_fetches_total{reason=~"connection|dns|timeout|busy"}[10m])) / sum(rate(linkcard_fetches_total[10m])) > 0.5
        for: 10m
        labels: {severity: page}
        annotations: {summary: Most fetches reach no site. Check the egress proxy and its DNS.}
      - alert: LinkcardTasksFail
        expr: sum by (task) (rate(linkcard_tasks_total{state="failure"}[10m])) > 0
        for: 15m
        labels: {severity: ticket}
        annotations: {summary: "{{ $labels.task }} keeps failing. See the workers' logs."}
      - alert: LinkcardClicksDropped
        expr: sum(rate(linkcard_clicks_dropped_total[5m])) > 0
        labels: {severity: ticket}
        annotations: {summary: A click buffer is full. Check that the database takes writes.}

  - name: linkcard-fetch-bounds
    rules:
      - alert: LinkcardBacklogNearlyFull
        expr: max(linkcard_queue_bytes) >= 0.8 * min(linkcard_queue_max_bytes)
        for: 5m
        labels: {severity: page}
        annotations: {summary: "New links will be refused. Add workers, or memory for the broker."}
      - alert: LinkcardFetchesRefused
        expr: sum by (bound) (rate(linkcard_queue_refusals_total[10m])) > 0.1
        for: 15m
        labels: {severity: ticket}
        annotations: {summary: "Fetches keep meeting the bound of the {{ $labels.bound }}."}
      - alert: LinkcardFetchThreadsBusy
        expr: sum by (pool) (linkcard_fetch_threads{state="idle"}) / sum by (pool) (linkcard_fetch_threads) < 0.1
        for: 15m
        labels: {severity: ticket}
        annotations: {summary: "Hardly a thread of {{ $labels.pool }} is idle. Add workers."}
      - alert: LinkcardPagesWait
        expr: histogram_quantile(0.5, sum by (le) (rate(linkcard_queue_wait_seconds_bucket{chain="page"}[10m]))) > 3
        for: 15m
        labels: {severity: ticket}
        annotations: {summary: Most pages wait over 3 s for a slot or a thread.}
      - alert: LinkcardDecodersBusy
        expr: histogram_quantile(0.95, sum by (kind, le) (rate(linkcard_decoder_wait_seconds_bucket[10m]))) > 3 or sum by (kind) (rate(linkcard_decoder_refusals_total[10m])) > 0
        for: 15m
        labels: {severity: ticket}
        annotations: {summary: "Decoders for {{ $labels.kind }} fall behind. Add cores and decoders."}
      - alert: LinkcardProxyNearlyFull
        expr: linkcard_proxy_open_connections > 0.8 * linkcard_proxy_max_connections
        for: 5m
        labels: {severity: ticket}
        annotations: {summary: "Raise --max-connections of {{ $labels.instance }}, or add a proxy."}

  - name: linkcard-block-lists
    rules:
      - alert: LinkcardBlockListFailing
        expr: max by (list) (linkcard_block_list_failing) == 1
        labels: {severity: ticket}
        annotations: {summary: "{{ $labels.list }} could not be synced, so its last good entries stay. The admin has the cause."}
      - alert: LinkcardBlockListOutdated
        expr: min by (list) (linkcard_block_list_overdue_seconds) > 6 * 3600
        labels: {severity: page}
        annotations: {summary: "{{ $labels.list }} is over six hours late, so new bad links get through."}
