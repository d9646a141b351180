groups:
  - name: ripplerank
    rules:
      - alert: RipplerankDown
        expr: up{job="ripplerank"} == 0
        for: 2m
        labels: { severity: critical }
        annotations: { summary: "It does not answer. The last line of its log says why it stopped." }

      - alert: RipplerankNotReady
        expr: ripplerank_ready == 0
        for: 30m
        labels: { severity: warning }
        annotations: { summary: "It is still loading or catching up with its topic." }

      - alert: RipplerankScorerSilent
        expr: ripplerank_ready unless ripplerank_commits_total
        for: 5m
        labels: { severity: critical }
        annotations: { summary: "The scorer does not answer, so ratings stand still." }

      - alert: RipplerankStalled
        expr: >
          (min_over_time(ripplerank_kafka_lag[5m]) > 0 or min_over_time(ripplerank_request_body_bytes[5m]) > 0)
          and increase(ripplerank_commits_total[5m]) == 0
        for: 2m
        labels: { severity: critical }
        annotations: { summary: "Events are waiting, and nothing is being committed." }

      # Offsets alone cannot tell, as one message may hold one event or thousands.
      - alert: RipplerankLagging
        expr: >
          ripplerank_kafka_lag > 0
          and rate(ripplerank_event_to_visible_seconds_sum[5m]) / rate(ripplerank_event_to_visible_seconds_count[5m]) > 60
        for: 10m
        labels: { severity: warning }
        annotations: { summary: "Events take over a minute to show." }

      - alert: RipplerankBrokerAway
        expr: ripplerank_kafka_connected == 0
        for: 5m
        labels: { severity: warning }
        annotations: { summary: "Kafka cannot be reached. Lookups go on, with ageing ratings." }

      - alert: RipplerankRejecting
        expr: >
          sum without (type, outcome) (rate(ripplerank_events_total{outcome="rejected"}[10m]))
          / sum without (type, outcome) (rate(ripplerank_events_total[10m])) > 0.01
        for: 10m
        labels: { severity: warning }
        annotations: { summary: "Over 1% of events are rejected." }

      - alert: RipplerankSlowLookups
        expr: histogram_quantile(0.99, rate(ripplerank_lookup_seconds_bucket{route="/v1/rating"}[5m])) > 0.01
        for: 10m
        labels: { severity: warning }
        annotations: { summary: "One lookup in a hundred takes over 10 ms." }

      - alert: RipplerankRefusing
        expr: sum without (route) (rate(ripplerank_http_requests_total{status=~"429|5.."}[5m])) > 0
        for: 15m
        labels: { severity: warning }
        annotations: { summary: "Requests keep being answered with {{ $labels.status }}." }

      # Both gauges are 0 until the links are loaded.
      - alert: RipplerankDiskLow
        expr: ripplerank_disk_free_bytes / ripplerank_disk_size_bytes < 0.1
        for: 15m
        labels: { severity: warning }
        annotations: { summary: "Under a tenth of the data folder's disk is free." }

      - alert: RipplerankDiskAlmostFull
        expr: ripplerank_disk_free_bytes < 512 * 2^20 and ripplerank_disk_size_bytes > 0
        for: 1m
        labels: { severity: critical }
        annotations: { summary: "Under 512 MiB are free. Ingest pauses at 64 MiB, or sooner on a large index." }
