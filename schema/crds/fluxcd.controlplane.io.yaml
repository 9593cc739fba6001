# The Flux Operator's kinds as of 0.58, written from their documented fields. Each file of this directory
# is named after an API group, and maps versions and kinds to what a CRD's openAPIV3Schema would hold. Lists of
# values that grow with each release, such as the types of provider, are left open.
shared:
  - &text {type: string}
  - &flag {type: boolean}
  - &texts {type: array, items: *text}
  - &text-map {type: object, additionalProperties: *text}
  - &anything {type: object, x-kubernetes-preserve-unknown-fields: true}
  - &objects {type: array, items: *anything}
  - &duration {type: string, pattern: '^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$'}
  - &reference {type: object, required: [name], properties: {name: *text}}
  - &common-metadata {type: object, properties: {labels: *text-map, annotations: *text-map}}
  - &expressions
    type: array
    items: {type: object, required: [key, operator], properties: {key: *text, operator: *text, values: *texts}}
  - &head {apiVersion: *text, kind: *text, metadata: {type: object}, status: *anything}

v1:
  ResourceSet:
    type: object
    properties:
      <<: *head
      spec:
        type: object
        properties:
          commonMetadata: *common-metadata
          dependsOn:
            type: array
            items:
              type: object
              required: [apiVersion, kind, name]
              properties: {apiVersion: *text, kind: *text, name: *text, namespace: *text, ready: *flag, readyExpr: *text}
          inputStrategy:
            type: object
            required: [name]
            properties: {name: {type: string, enum: [Flatten, Permute]}, includeEmptyProviders: *flag}
          inputs: *objects
          inputsFrom:
            type: array
            items:
              type: object
              properties:
                apiVersion: *text
                kind: {type: string, enum: [ResourceSetInputProvider]}
                name: *text
                selector: {type: object, properties: {matchLabels: *text-map, matchExpressions: *expressions}}
              x-kubernetes-validations:
                - {rule: has(self.name) != has(self.selector), message: it needs either a name or a selector}
          resources: *objects
          resourcesTemplate: *text
          serviceAccountName: *text
          steps:
            type: array
            items:
              type: object
              required: [name]
              properties:
                name: {type: string, maxLength: 63, pattern: '^[a-z0-9]([-a-z0-9]*[a-z0-9])?$'}
                resources: *objects
                resourcesTemplate: *text
                timeout: *duration
          wait: *flag

  ResourceSetInputProvider:
    type: object
    properties:
      <<: *head
      spec:
        type: object
        required: [type]
        properties:
          type: *text
          url: {type: string, pattern: '^((https?|oci)://.*)?$'}
          insecure: *flag
          serviceAccountName: *text
          secretRef: *reference
          certSecretRef: *reference
          defaultValues: *anything
          filter:
            type: object
            properties:
              includeBranch: *text
              excludeBranch: *text
              includeTag: *text
              excludeTag: *text
              includeEnvironment: *text
              excludeEnvironment: *text
              labels: *texts
              limit: {type: integer}
              semver: *text
          skip: {type: object, properties: {labels: *texts}}
          schedule:
            type: array
            items: {type: object, required: [cron], properties: {cron: *text, timeZone: *text, window: *duration}}
          selectors:
            type: array
            items:
              type: object
              properties: {name: *text, namespace: *text, matchLabels: *text-map, matchExpressions: *expressions}

  FluxInstance:
    type: object
    properties:
      <<: *head
      spec:
        type: object
        required: [distribution]
        properties:
          distribution:
            type: object
            required: [version, registry]
            properties:
              version: *text
              registry: *text
              variant: *text
              imagePullSecret: *text
              artifact: {type: string, pattern: '^oci://'}
              artifactPullSecret: *text
          components: *texts
          commonMetadata: *common-metadata
          cluster:
            type: object
            properties:
              type: *text
              size: *text
              domain: *text
              multitenant: *flag
              multitenantWorkloadIdentity: *flag
              objectLevelWorkloadIdentity: *flag
              networkPolicy: *flag
              tenantDefaultServiceAccount: *text
              tenantDefaultDecryptionServiceAccount: *text
              tenantDefaultKubeConfigServiceAccount: *text
          sharding:
            type: object
            required: [shards]
            properties: {key: *text, shards: *texts, storage: {type: string, enum: [ephemeral, persistent]}}
          storage: {type: object, required: [class, size], properties: {class: *text, size: *text}}
          kustomize:
            type: object
            properties:
              patches:
                type: array
                items: {type: object, required: [patch], properties: {patch: *text, target: *text-map}}
          sync:
            type: object
            required: [kind, url, ref, path]
            properties:
              name: *text
              kind: {type: string, enum: [GitRepository, OCIRepository, Bucket]}
              url: *text
              ref: *text
              path: *text
              interval: *duration
              provider: *text
              pullSecret: *text
          migrateResources: *flag
          wait: *flag
