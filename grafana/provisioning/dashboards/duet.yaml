apiVersion: 1
providers:
  - name: duet
    folder: Duet
    type: file
    options: {path: /var/lib/grafana/dashboards/duet}
