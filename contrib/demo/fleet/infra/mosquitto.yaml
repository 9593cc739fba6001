apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: mosquitto
  namespace: assistant
spec:
  interval: 1h
  chart:
    spec:
      chart: mosquitto
      sourceRef: {kind: HelmRepository, name: charts, namespace: flux-system}
