# Alert rules for custody-mirrord, scraped as the job "custody". docs/reference/formats.md has the metrics.
groups:
  - name: custody
    rules:
      - alert: CustodyDaemonDown
        expr: up{job="custody"} == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: custody-mirrord on {{ $labels.instance }} does not answer, and no push may be reaching Flux

      - alert: CustodyRepositoryUnreadable
        expr: custody_repository_up == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: The config, refs or ledger of {{ $labels.repository }} cannot be read; run custody doctor

      - alert: CustodyMirrorFailing
        expr: custody_mirror_failures > 0
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: Mirror {{ $labels.mirror }} of {{ $labels.repository }} keeps failing; see custody status

      - alert: CustodyMirrorStuck
        expr: custody_mirror_refs{state=~"diverged|refused"} > 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: Mirror {{ $labels.mirror }} of {{ $labels.repository }} has {{ $labels.state }} refs; see custody status

      # Keep the threshold above policy.settle, or every barrier sets it off.
      - alert: CustodyMirrorLagging
        expr: custody_mirror_lag_seconds > 1800
        labels: {severity: warning}
        annotations:
          summary: Mirror {{ $labels.mirror }} of {{ $labels.repository }} is {{ $value | humanizeDuration }} behind

      - alert: CustodyReceiverFailing
        expr: custody_receiver_failures > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Receiver {{ $labels.receiver }} takes no calls, so Flux sees commits only at its own interval

      - alert: CustodyGuardInDoubt
        expr: custody_repository_guard_faults > 0
        labels: {severity: critical}
        annotations:
          summary: The hook of {{ $labels.repository }} does not run, or its ledger was lost; see custody doctor

      - alert: CustodyHookBypassed
        expr: custody_repository_rejected_tips > 0
        labels: {severity: warning}
        annotations:
          summary: A ref of {{ $labels.repository }} moved without the hook and is kept from the mirrors
