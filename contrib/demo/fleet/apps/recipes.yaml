apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: recipes
  namespace: assistant
spec:
  interval: 1h
  chart:
    spec:
      chart: recipes
      version: 1.0.0
      sourceRef: {kind: HelmRepository, name: charts, namespace: flux-system}
