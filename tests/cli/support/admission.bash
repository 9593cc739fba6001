# What the tests of admission policies share.

# policy NAME OPERATIONS EXPRESSION [SPEC_LINE...]: for ConfigMaps, with its binding. $BINDING replaces the latter's keys.
policy() {
    manifest admissionregistration.k8s.io/v1 ValidatingAdmissionPolicy "" "$1"
    cat <<EOF
spec:
  matchConstraints:
    resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [$2], resources: [${RESOURCE:-configmaps}]}]
  validations:
  - expression: "$3"
    message: ask the platform team
EOF
    (($# < 4)) || printf '  %s\n' "${@:4}"
    manifest admissionregistration.k8s.io/v1 ValidatingAdmissionPolicyBinding "" "$1"
    echo "spec: {policyName: $1, ${BINDING:-validationActions: [Deny]}}"
}
