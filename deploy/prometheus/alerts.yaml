# The rules assume a scrape at least once a minute, by a job with "rankmask" in its name.
groups:
  - name: rankmask
    rules:
      # Without the service there are no camera series, and so none of the alerts below.
      - alert: RankmaskServiceDown
        expr: up{job=~".*rankmask.*"} == 0 or absent(up{job=~".*rankmask.*"})
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: Prometheus cannot scrape rankmask. Check the service and the read token.

      - alert: RankmaskCameraDown
        expr: rankmask_camera_up == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: Camera {{ $labels.camera }} gives no frames. Its page has the reason.

      # A counter, not the last frame's time, so that two clocks need not agree.
      - alert: RankmaskCameraStale
        expr: rate(rankmask_frames_processed_total[3m]) == 0 and rankmask_camera_up == 1
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: Camera {{ $labels.camera }} counts as up but gives no masks.

      - alert: RankmaskCameraDegraded
        expr: rankmask_camera_state{state="degraded"} == 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Camera {{ $labels.camera }} sends frames that cannot be trusted.

      # Counts the stretches that had both frames and a lost connection. Retries alone would also
      # count one long outage, and rankmask_camera_up misses those that fall between two scrapes.
      - alert: RankmaskCameraFlapping
        expr: |
          count_over_time((
            sum without (reason) (increase(rankmask_reconnects_total[2m])) > 0
              and increase(rankmask_frames_processed_total[2m]) > 0
          )[30m:2m]) >= 5
        labels: {severity: warning}
        annotations:
          summary: Camera {{ $labels.camera }} keeps losing its connection.

      - alert: RankmaskCameraOverloaded
        expr: |
          sum without (reason) (rate(rankmask_frames_dropped_total{reason!="rate_limit"}[5m]))
            / rate(rankmask_frames_received_total[5m]) > 0.1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: >-
            Camera {{ $labels.camera }} loses {{ $value | humanizePercentage }} of its frames.
            Add CPUs, or lower max_fps or max_width.

      - alert: RankmaskForegroundStuck
        expr: rankmask_foreground_ratio > 0.5
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Most of camera {{ $labels.camera }} stays foreground. Its model may need a reset.

      - alert: RankmaskConfigRefused
        expr: rankmask_config_last_reload_successful == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The last config was refused, so an older one runs. The log says why.

      - alert: RankmaskStateNotSaved
        expr: increase(rankmask_state_write_failures_total[15m]) > 0
        labels: {severity: warning}
        annotations:
          summary: Models or API changes cannot be saved. Check the state folder's disk.
