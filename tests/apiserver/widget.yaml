# A CRD that uses each feature of the validator. seeds.yaml has an object of it.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.org}
spec:
  group: example.org
  scope: Namespaced
  names: {plural: widgets, kind: Widget}
  versions:
  - {name: v1alpha1, served: false, storage: false, schema: {openAPIV3Schema: {type: object}}}
  - name: v1
    served: true
    storage: true
    subresources: {status: {}}
    schema:
      openAPIV3Schema:
        type: object
        required: [spec]
        properties:
          metadata: {type: object, properties: {name: {type: string, maxLength: 20}}}
          status: {type: object, required: [phase], properties: {phase: {type: string}}}
          spec:
            type: object
            required: [size, mode]
            x-kubernetes-validations:
            - {rule: "!has(self.replicas) || self.replicas <= self.size", message: replicas may not pass size}
            - {rule: "self.mode == 'slow' ? !has(self.ratio) : true", message: slow widgets have no ratio}
            properties:
              size: {type: integer, minimum: 1, maximum: 100}
              replicas: {type: integer, format: int32}
              mode: {type: string, enum: [fast, slow], default: fast}
              level: {type: integer, enum: [1, 2, 3]}
              ratio: {type: number, minimum: 0, exclusiveMinimum: true, maximum: 2, exclusiveMaximum: true}
              step: {type: integer, multipleOf: 2}
              note: {type: string, nullable: true, minLength: 2, maxLength: 8}
              code: {type: string, pattern: "^[a-z]+-[0-9]+$"}
              since: {type: string, format: date-time}
              blob: {type: string, format: byte}
              port: {x-kubernetes-int-or-string: true}
              class:
                type: string
                default: standard
                x-kubernetes-validations: [{rule: self == oldSelf, message: class is immutable}]
              disk:
                type: object
                x-kubernetes-validations: [{rule: self == oldSelf}]
                properties: {kind: {type: string, default: ssd}, count: {type: integer}}
              tags: {type: array, x-kubernetes-list-type: set, maxItems: 3, items: {type: string}}
              weights: {type: object, maxProperties: 2, additionalProperties: {type: integer}}
              bare: {type: object}
              values:
                type: object
                x-kubernetes-preserve-unknown-fields: true
                properties: {known: {type: object, properties: {count: {type: integer}}}}
              template: {type: object, x-kubernetes-embedded-resource: true, x-kubernetes-preserve-unknown-fields: true}
              listeners:
                type: array
                maxItems: 8
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys: [port, protocol]
                x-kubernetes-validations:
                - rule: "self.all(a, self.exists_one(b, a.port == b.port) || a.protocol in ['TCP', 'UDP'])"
                items:
                  type: object
                  required: [port]
                  properties:
                    port: {type: integer}
                    protocol: {type: string, maxLength: 8, default: TCP}
                    id: {type: integer, x-kubernetes-validations: [{rule: self >= oldSelf}]}
              source:
                type: object
                oneOf: [{required: [git]}, {required: [bucket]}]
                not: {required: [bucket, branch]}
                properties: {git: {type: string, format: uri}, bucket: {type: string}, branch: {type: string}}
              address:
                type: object
                properties: {type: {type: string, default: IP}, value: {type: string}}
                allOf: [{required: [value]}]
                oneOf:
                - properties: {type: {enum: [IP]}, value: {anyOf: [{format: ipv4}, {format: ipv6}]}}
                - properties: {type: {not: {enum: [IP]}}}
