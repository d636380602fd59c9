# Grafana fills in GRAPHITE_URL from its environment: the address of graphite-web.
apiVersion: 1
datasources:
  - name: Duet's Graphite
    uid: duet-graphite
    type: graphite
    access: proxy
    url: $GRAPHITE_URL
    jsonData: {graphiteVersion: '1.1'}
