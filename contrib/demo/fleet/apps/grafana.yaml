apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: grafana
  namespace: assistant
spec:
  interval: 1h
  chart:
    spec:
      chart: grafana
      sourceRef: {kind: HelmRepository, name: charts, namespace: flux-system}
