groups:
  - name: fovea
    rules:
      - alert: FoveaNoReplica
        expr: absent(up{job="fovea"} == 1)
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "No replica answers."
      - alert: FoveaReplicaDown
        expr: up{job="fovea"} == 0
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} does not answer; read its log."
      - alert: FoveaNotAccepting
        expr: fovea_accepting == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} has run out of descriptors; raise its limit on open files or add replicas."
      - alert: FoveaStoreDown
        expr: fovea_store_up == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} cannot use its store, so writes fail; its log says why."
      - alert: FoveaServerErrors
        # increase() misses what a series had counted before its first scrape, as on a replica that has just started.
        expr: |
          sum by (instance) (
            increase(fovea_calls_total{code=~"INTERNAL|DATA_LOSS"}[10m]) > 0
            or (
              fovea_calls_total{code=~"INTERNAL|DATA_LOSS"} > 0
              unless last_over_time(fovea_calls_total{code=~"INTERNAL|DATA_LOSS"}[1h] offset 10m)
            )
          )
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} ends calls with errors of its own; read its log."
      - alert: FoveaRefusingCalls
        expr: sum(rate(fovea_calls_total{code="RESOURCE_EXHAUSTED"}[5m])) / sum(rate(fovea_calls_total[5m])) > 0.05
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Over 5% of calls are refused; add replicas or raise the limits."
      - alert: FoveaSkippingFrames
        expr: sum(rate(fovea_frames_skipped_total[5m])) / sum(rate(fovea_frames_total[5m])) > 0.1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Cameras lose frames to overload; add replicas."
      - alert: FoveaSlowAnswers
        expr: histogram_quantile(0.99, sum by (analysis, le) (rate(fovea_analysis_seconds_bucket[5m]))) > 0.2
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Answers for {{ $labels.analysis }} take over 200 ms; add replicas."
      - alert: FoveaQueuesFull
        expr: fovea_queued_bytes / fovea_queued_bytes_limit > 0.9 or fovea_state_bytes / fovea_queued_bytes_limit > 0.8
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} is about to refuse calls; raise --max-total-bytes or add replicas."
      - alert: FoveaAccessFilesBad
        expr: fovea_access_files_ok == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} cannot load its new certificates or tokens, and keeps the old ones."
      - alert: FoveaCertificateExpires
        expr: fovea_certificate_expiry_timestamp_seconds - time() < 14 * 86400
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The certificate of {{ $labels.instance }} ends within two weeks; renew it."
