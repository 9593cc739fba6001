limits:
  push_size: 100M
  nodes: 2M
  steps: 50M
