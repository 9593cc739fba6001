# Argo CD's kinds as of 3.2, written from their documented fields. The generators that custody does not
# run, and the parts of a generator that are templates, are left open.
shared:
  - &text {type: string}
  - &flag {type: boolean}
  - &number {type: integer}
  - &texts {type: array, items: *text}
  - &text-map {type: object, additionalProperties: *text}
  - &anything {type: object, x-kubernetes-preserve-unknown-fields: true}
  - &objects {type: array, items: *anything}
  - &head {apiVersion: *text, kind: *text, metadata: {type: object}, status: *anything}
  - &metadata {type: object, properties: {labels: *text-map, annotations: *text-map}}
  - &selector
    type: object
    properties:
      matchLabels: *text-map
      matchExpressions:
        type: array
        items: {type: object, required: [key, operator], properties: {key: *text, operator: *text, values: *texts}}
  - &source
    type: object
    required: [repoURL]
    properties:
      repoURL: *text
      targetRevision: *text
      path: *text
      chart: *text
      name: *text
      ref: *text
      plugin: {type: object, properties: {name: *text, env: *objects, parameters: *objects}}
      directory: {type: object, properties: {recurse: *flag, include: *text, exclude: *text, jsonnet: *anything}}
      helm:
        type: object
        properties:
          apiVersions: *texts
          fileParameters: {type: array, items: {type: object, properties: {name: *text, path: *text}}}
          ignoreMissingValueFiles: *flag
          kubeVersion: *text
          namespace: *text
          parameters: {type: array, items: {type: object, properties: {name: *text, value: *text, forceString: *flag}}}
          passCredentials: *flag
          releaseName: *text
          skipCrds: *flag
          skipSchemaValidation: *flag
          skipTests: *flag
          valueFiles: *texts
          values: *text
          valuesObject: *anything
          version: *text
      kustomize:
        type: object
        properties:
          apiVersions: *texts
          commonAnnotations: *text-map
          commonAnnotationsEnvsubst: *flag
          commonLabels: *text-map
          components: *texts
          forceCommonAnnotations: *flag
          forceCommonLabels: *flag
          ignoreMissingComponents: *flag
          images: *texts
          kubeVersion: *text
          labelIncludeTemplates: *flag
          labelWithoutSelector: *flag
          namePrefix: *text
          nameSuffix: *text
          namespace: *text
          patches: {type: array, items: {type: object, properties: {patch: *text, path: *text, target: *anything, options: *anything}}}
          replicas:
            type: array
            items: {type: object, required: [name, count], properties: {name: *text, count: {x-kubernetes-int-or-string: true}}}
          version: *text
  - &application
    type: object
    required: [destination, project]
    properties:
      project: *text
      destination: {type: object, properties: {name: *text, server: *text, namespace: *text}}
      source: *source
      sources: {type: array, items: *source}
      sourceHydrator: *anything
      revisionHistoryLimit: *number
      info: {type: array, items: {type: object, required: [name, value], properties: {name: *text, value: *text}}}
      ignoreDifferences:
        type: array
        items:
          type: object
          required: [kind]
          properties: {group: *text, kind: *text, name: *text, namespace: *text, jsonPointers: *texts,
                       jqPathExpressions: *texts, managedFieldsManagers: *texts}
      syncPolicy:
        type: object
        properties:
          automated: {type: object, properties: {enabled: *flag, prune: *flag, selfHeal: *flag, allowEmpty: *flag}}
          managedNamespaceMetadata: *metadata
          syncOptions: *texts
          retry:
            type: object
            properties:
              limit: *number
              refresh: *flag
              backoff: {type: object, properties: {duration: *text, factor: *number, maxDuration: *text}}
  - &globs {type: array, items: {type: object, required: [path], properties: {path: *text, exclude: *flag}}}
  - &simple-generators
    selector: *selector
    list: {type: object, properties: {elements: *objects, elementsYaml: *text, template: *anything}}
    clusters: {type: object, properties: {selector: *selector, values: *text-map, flatList: *flag, template: *anything}}
    git:
      type: object
      required: [repoURL, revision]
      properties: {repoURL: *text, revision: *text, directories: *globs, files: *globs, pathParamPrefix: *text,
                   requeueAfterSeconds: *number, values: *text-map, template: *anything}
    clusterDecisionResource: *anything
    plugin: *anything
    pullRequest: *anything
    scmProvider: *anything
  - &inner-generators
    type: array
    items: {type: object, properties: {<<: *simple-generators, matrix: *anything, merge: *anything}}
  - &kinds {type: array, items: {type: object, required: [group, kind], properties: {group: *text, kind: *text, name: *text}}}

v1alpha1:
  Application:
    type: object
    required: [spec]
    properties: {<<: *head, spec: *application, operation: *anything}
  ApplicationSet:
    type: object
    required: [spec]
    properties:
      <<: *head
      spec:
        type: object
        required: [generators, template]
        properties:
          applyNestedSelectors: *flag
          generators:
            type: array
            items:
              type: object
              properties:
                <<: *simple-generators
                matrix: {type: object, required: [generators], properties: {generators: *inner-generators, template: *anything}}
                merge:
                  type: object
                  required: [generators, mergeKeys]
                  properties: {generators: *inner-generators, mergeKeys: *texts, template: *anything}
          goTemplate: *flag
          goTemplateOptions: *texts
          ignoreApplicationDifferences:
            type: array
            items: {type: object, properties: {name: *text, jsonPointers: *texts, jqPathExpressions: *texts}}
          preservedFields: {type: object, properties: {labels: *texts, annotations: *texts}}
          strategy: {type: object, properties: {type: *text, deletionOrder: *text, rollingSync: *anything}}
          syncPolicy:
            type: object
            properties:
              applicationsSync: {type: string, enum: [create-only, create-update, create-delete, sync]}
              preserveResourcesOnDeletion: *flag
          template:
            type: object
            required: [metadata, spec]
            properties:
              metadata:
                type: object
                properties: {name: *text, namespace: *text, labels: *text-map, annotations: *text-map, finalizers: *texts}
              spec: *application
          templatePatch: *text
  AppProject:
    type: object
    required: [spec]
    properties:
      <<: *head
      spec:
        type: object
        properties:
          clusterResourceBlacklist: *kinds
          clusterResourceWhitelist: *kinds
          description: *text
          destinationServiceAccounts: *objects
          destinations: {type: array, items: {type: object, properties: {name: *text, server: *text, namespace: *text}}}
          namespaceResourceBlacklist: *kinds
          namespaceResourceWhitelist: *kinds
          orphanedResources: {type: object, properties: {warn: *flag, ignore: *objects}}
          permitOnlyProjectScopedClusters: *flag
          roles:
            type: array
            items:
              type: object
              required: [name]
              properties: {name: *text, description: *text, groups: *texts, policies: *texts, jwtTokens: *objects}
          signatureKeys: *objects
          sourceNamespaces: *texts
          sourceRepos: *texts
          syncWindows: *objects
