apiVersion: 1
providers:
  - name: Ripplerank
    type: file
    options:
      path: /etc/grafana/dashboards
