apiVersion: 1
providers:
  - name: nivaradi
    type: file
    options:
      path: /etc/grafana/dashboards
