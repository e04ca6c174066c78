# promtool test rules deploy/prometheus/alerts_test.yaml
# Beside each camera that must raise an alert stand those that must not.
rule_files: [alerts.yaml]
evaluation_interval: 1m

tests:
  - name: service down
    interval: 1m
    input_series:
      - {series: 'up{job="rankmask"}', values: 1 1 0 0 0}
      - {series: 'up{job="other"}', values: 0x4}
    alert_rule_test:
      - {eval_time: 2m, alertname: RankmaskServiceDown}
      - eval_time: 3m
        alertname: RankmaskServiceDown
        exp_alerts:
          - exp_labels: {job: rankmask, severity: critical}
            exp_annotations: &unscraped
              summary: Prometheus cannot scrape rankmask. Check the service and the read token.

  - name: service no longer discovered
    interval: 1m
    input_series:
      - {series: 'up{job="rankmask"}', values: 1 1 stale}
    alert_rule_test:
      - eval_time: 4m
        alertname: RankmaskServiceDown
        exp_alerts: [{exp_labels: {severity: critical}, exp_annotations: *unscraped}]

  - name: down and stale
    interval: 1m
    input_series:
      - {series: 'rankmask_camera_up{camera="dead"}', values: 0x6}
      - {series: 'rankmask_frames_processed_total{camera="dead"}', values: 0x6}
      - {series: 'rankmask_camera_up{camera="blip"}', values: 1 1 1 1 1 1 0}
      - {series: 'rankmask_frames_processed_total{camera="blip"}', values: 0+1500x6}
      - {series: 'rankmask_camera_up{camera="stuck"}', values: 1x6}
      - {series: 'rankmask_frames_processed_total{camera="stuck"}', values: 0 1500x5}
      - {series: 'rankmask_camera_up{camera="slow"}', values: 1x6}
      - {series: 'rankmask_frames_processed_total{camera="slow"}', values: 0+1x6}
    alert_rule_test:
      - eval_time: 6m
        alertname: RankmaskCameraDown
        exp_alerts:
          - exp_labels: {camera: dead, severity: critical}
            exp_annotations:
              summary: Camera dead gives no frames. Its page has the reason.
      - eval_time: 6m
        alertname: RankmaskCameraStale
        exp_alerts:
          - exp_labels: {camera: stuck, severity: critical}
            exp_annotations:
              summary: Camera stuck counts as up but gives no masks.

  - name: flapping
    interval: 1m
    input_series:
      - {series: 'rankmask_reconnects_total{camera="loose",reason="closed"}', values: 0+1x30}
      - {series: 'rankmask_frames_processed_total{camera="loose"}', values: 0+1400x30}
      - {series: 'rankmask_reconnects_total{camera="dead",reason="error"}', values: 0+4x30}
      - {series: 'rankmask_frames_processed_total{camera="dead"}', values: 0x30}
      # One outage of a quarter of an hour, with many retries.
      - series: 'rankmask_reconnects_total{camera="once",reason="error"}'
        values: 0x4 4+4x14 60x10
      - series: 'rankmask_frames_processed_total{camera="once"}'
        values: 0+1500x4 6500x14 7000+1500x10
    alert_rule_test:
      - eval_time: 30m
        alertname: RankmaskCameraFlapping
        exp_alerts:
          - exp_labels: {camera: loose, severity: warning}
            exp_annotations:
              summary: Camera loose keeps losing its connection.

  - name: overloaded
    interval: 1m
    input_series:
      - {series: 'rankmask_frames_received_total{camera="busy"}', values: 0+1000x15}
      - {series: 'rankmask_frames_dropped_total{camera="busy",reason="overload"}', values: 0+80x15}
      - {series: 'rankmask_frames_dropped_total{camera="busy",reason="backlog"}', values: 0+70x15}
      - {series: 'rankmask_frames_received_total{camera="cap"}', values: 0+1000x15}
      - {series: 'rankmask_frames_dropped_total{camera="cap",reason="overload"}', values: 0+9x15}
      - {series: 'rankmask_frames_dropped_total{camera="cap",reason="rate_limit"}', values: 0+800x15}
    alert_rule_test:
      - {eval_time: 9m, alertname: RankmaskCameraOverloaded}
      - eval_time: 15m
        alertname: RankmaskCameraOverloaded
        exp_alerts:
          - exp_labels: {camera: busy, severity: warning}
            exp_annotations:
              summary: Camera busy loses 15% of its frames. Add CPUs, or lower max_fps or max_width.

  - name: foreground stuck, and degraded
    interval: 1m
    input_series:
      - {series: 'rankmask_foreground_ratio{camera="stuck"}', values: 0.8x12}
      - {series: 'rankmask_foreground_ratio{camera="train"}', values: 0.9x5 0.02 0.9x5}
      - {series: 'rankmask_foreground_ratio{camera="crowd"}', values: 0.3x12}
      - {series: 'rankmask_camera_state{camera="covered",state="degraded"}', values: 1x12}
      - {series: 'rankmask_camera_state{camera="crowd",state="degraded"}', values: 0x12}
      - {series: 'rankmask_camera_state{camera="crowd",state="tracking"}', values: 1x12}
    alert_rule_test:
      - eval_time: 12m
        alertname: RankmaskForegroundStuck
        exp_alerts:
          - exp_labels: {camera: stuck, severity: warning}
            exp_annotations:
              summary: Most of camera stuck stays foreground. Its model may need a reset.
      - eval_time: 12m
        alertname: RankmaskCameraDegraded
        exp_alerts:
          - exp_labels: {camera: covered, state: degraded, severity: warning}
            exp_annotations:
              summary: Camera covered sends frames that cannot be trusted.

  - name: config and state
    interval: 1m
    input_series:
      - {series: rankmask_config_last_reload_successful, values: 1 0x9 1x20}
      - {series: rankmask_state_write_failures_total, values: 0 0 1x28}
    alert_rule_test:
      - eval_time: 8m
        alertname: RankmaskConfigRefused
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: The last config was refused, so an older one runs. The log says why.
      - eval_time: 8m
        alertname: RankmaskStateNotSaved
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: Models or API changes cannot be saved. Check the state folder's disk.
      - {eval_time: 30m, alertname: RankmaskConfigRefused}
      - {eval_time: 30m, alertname: RankmaskStateNotSaved}
