apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: influxdb
  namespace: assistant
spec:
  interval: 1h
  chart:
    spec:
      chart: influxdb
      sourceRef: {kind: HelmRepository, name: charts, namespace: flux-system}
