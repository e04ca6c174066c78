apiVersion: 1
providers:
  - name: rankmask
    type: file
    options:
      path: /etc/grafana/dashboards
