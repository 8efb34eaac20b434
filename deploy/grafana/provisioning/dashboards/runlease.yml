apiVersion: 1
providers:
  - name: runlease
    type: file
    options:
      path: /etc/grafana/dashboards
