apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: home-assistant
  namespace: assistant
spec:
  interval: 1h
  chart:
    spec:
      chart: home-assistant
      sourceRef: {kind: HelmRepository, name: charts, namespace: flux-system}
