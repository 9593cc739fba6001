# Six checks to copy into the server's config; docs/policy.md explains them. The names of people, owners,
# namespaces and registries are examples. Try them on past pushes first: custody check OLD..NEW
policy:
  checks:
    - name: no-latest
      kinds: [Deployment, StatefulSet, DaemonSet, Job.batch]
      expression: |
        (object.spec.template.spec.containers + object.spec.template.spec.?initContainers.orValue([]))
          .all(c, c.image.contains('@') || (c.image.matches(':[^/]+$') && !c.image.endsWith(':latest')))
      message: pin each image to a version or a digest

    - name: known-registries
      kinds: [Deployment, StatefulSet, DaemonSet, Job.batch]
      expression: |
        (object.spec.template.spec.containers + object.spec.template.spec.?initContainers.orValue([]))
          .all(c, ['registry.example.org/', 'mirror.example.org/'].exists(known, c.image.startsWith(known)))
      message: take images from our own registries
      severity: warning

    - name: no-host-access
      kinds: [Deployment, StatefulSet, DaemonSet, Job.batch]
      expression: |
        object.metadata.namespace == 'kube-system' || [object.spec.template.spec].all(pod,
          !pod.?hostNetwork.orValue(false) && !pod.?hostPID.orValue(false) &&
          pod.?volumes.orValue([]).all(volume, !has(volume.hostPath)) &&
          (pod.containers + pod.?initContainers.orValue([]))
            .all(c, !c.?securityContext.privileged.orValue(false)))
      message: only kube-system may reach into the node

    - name: production-pushers
      changes: [created, updated, moved, removed]
      expression: |
        pusher in ['ada', 'grace'] ||
          !(change.object.kind == 'Namespace' ? change.object.name : change.object.namespace).startsWith('prod-')
      message: only the platform team changes the production namespaces

    - name: databases-stay
      changes: [moved, removed]
      expression: change.from != 'flux-system/databases'
      message: nothing leaves this owner

    - name: one-major-version
      kinds: [HelmRelease]
      changes: [updated]
      expression: |
        [[oldObject, object].map(release, release.spec.?chart.spec.version.orValue(''))].all(versions,
          !versions.all(version, isSemver(version, true)) ||
          semver(versions[1], true).major() - semver(versions[0], true).major() in [0, 1])
      message: a chart goes up by one major version at a time, and never down by one
