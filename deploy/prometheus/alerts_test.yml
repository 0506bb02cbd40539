# promtool test rules alerts_test.yml
rule_files: [alerts.yml]
evaluation_interval: 1m

tests:
  - name: a healthy service, just under each threshold, raises nothing
    interval: 1m
    input_series:
      - {series: 'up{job="fovea", instance="a"}', values: 1x10 0 1x20}
      - {series: 'fovea_store_up{instance="a"}', values: 1x10 0 1x20}
      - {series: 'fovea_calls_total{instance="a", code="OK"}', values: 0+96x30}
      - {series: 'fovea_calls_total{instance="a", code="RESOURCE_EXHAUSTED"}', values: 0+4x30}
      - {series: 'fovea_calls_total{instance="a", code="INTERNAL"}', values: 0x30}
      - {series: fovea_frames_total, values: 0+100x30}
      - {series: fovea_frames_skipped_total, values: 0+9x30}
      - {series: 'fovea_analysis_seconds_bucket{analysis="map", le="0.2"}', values: 0+995x30}
      - {series: 'fovea_analysis_seconds_bucket{analysis="map", le="0.5"}', values: 0+1000x30}
      - {series: 'fovea_analysis_seconds_bucket{analysis="map", le="+Inf"}', values: 0+1000x30}
      - {series: 'fovea_queued_bytes{instance="a"}', values: 89x30}
      - {series: 'fovea_state_bytes{instance="a"}', values: 79x30}
      - {series: 'fovea_accepting{instance="a"}', values: 1x10 0 1x20}
      - {series: 'fovea_queued_bytes_limit{instance="a"}', values: 100x30}
      - {series: 'fovea_access_files_ok{instance="a"}', values: 1x30}
      - {series: 'fovea_certificate_expiry_timestamp_seconds{instance="a"}', values: 1300000x30}
    promql_expr_test:
      - {expr: 'count_over_time(ALERTS{alertstate="firing"}[30m])', eval_time: 30m, exp_samples: []}

  - name: just over each threshold, its alert fires
    interval: 1m
    input_series:
      - {series: 'up{job="fovea", instance="a"}', values: 1x10 0x20}
      - {series: 'fovea_store_up{instance="a"}', values: 1x10 0x20}
      - {series: 'fovea_calls_total{instance="a", code="OK"}', values: 0+94x30}
      - {series: 'fovea_calls_total{instance="a", code="RESOURCE_EXHAUSTED"}', values: 0+6x30}
      - {series: 'fovea_calls_total{instance="a", code="INTERNAL"}', values: 0x25 1x5}
      - {series: fovea_frames_total, values: 0+100x30}
      - {series: fovea_frames_skipped_total, values: 0+11x30}
      - {series: 'fovea_analysis_seconds_bucket{analysis="map", le="0.2"}', values: 0+985x30}
      - {series: 'fovea_analysis_seconds_bucket{analysis="map", le="0.5"}', values: 0+1000x30}
      - {series: 'fovea_analysis_seconds_bucket{analysis="map", le="+Inf"}', values: 0+1000x30}
      - {series: 'fovea_queued_bytes{instance="a"}', values: 91x30}
      - {series: 'fovea_accepting{instance="a"}', values: 1x10 0x20}
      - {series: 'fovea_queued_bytes_limit{instance="a"}', values: 100x30}
      - {series: 'fovea_access_files_ok{instance="a"}', values: 0x30}
      - {series: 'fovea_certificate_expiry_timestamp_seconds{instance="a"}', values: 1200000x30}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 30m
        exp_samples:
          - {labels: '{alertname="FoveaNoReplica"}', value: 1}
          - {labels: '{alertname="FoveaReplicaDown"}', value: 1}
          - {labels: '{alertname="FoveaNotAccepting"}', value: 1}
          - {labels: '{alertname="FoveaStoreDown"}', value: 1}
          - {labels: '{alertname="FoveaServerErrors"}', value: 1}
          - {labels: '{alertname="FoveaRefusingCalls"}', value: 1}
          - {labels: '{alertname="FoveaSkippingFrames"}', value: 1}
          - {labels: '{alertname="FoveaSlowAnswers"}', value: 1}
          - {labels: '{alertname="FoveaQueuesFull"}', value: 1}
          - {labels: '{alertname="FoveaAccessFilesBad"}', value: 1}
          - {labels: '{alertname="FoveaCertificateExpires"}', value: 1}

  - name: an error raises its alert even in a series' first sample, and only for ten minutes
    interval: 1m
    input_series:
      - {series: 'fovea_calls_total{instance="new", code="DATA_LOSS"}', values: _x20 1x20}
      - {series: 'fovea_calls_total{instance="old", code="INTERNAL"}', values: 3x10 stale _x3 3x25}
    promql_expr_test:
      - {expr: 'ALERTS{alertname="FoveaServerErrors"}', eval_time: 19m, exp_samples: []}
      - expr: count by (instance) (ALERTS{alertname="FoveaServerErrors", alertstate="firing"})
        eval_time: 22m
        exp_samples: [{labels: '{instance="new"}', value: 1}]
      - {expr: 'ALERTS{alertname="FoveaServerErrors"}', eval_time: 32m, exp_samples: []}

  - name: streams that are about to be refused for their state raise an alert
    interval: 1m
    input_series:
      - {series: 'fovea_queued_bytes{instance="a"}', values: 82x10}
      - {series: 'fovea_state_bytes{instance="a"}', values: 81x10}
      - {series: 'fovea_queued_bytes_limit{instance="a"}', values: 100x10}
    promql_expr_test:
      - expr: count(ALERTS{alertname="FoveaQueuesFull", alertstate="firing"})
        eval_time: 10m
        exp_samples: [{labels: '{}', value: 1}]
