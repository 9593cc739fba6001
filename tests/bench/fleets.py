"""Makes a fleet of any size: each Kustomization has 20 objects, of which one comes from a shared base."""

import textwrap

OBJECTS_PER_OWNER = 20

SYNC = """\
apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata:
  name: flux-system
  namespace: flux-system
spec:
  interval: 1m
  ref:
    branch: main
  url: ssh://git@git.example.org/acme/fleet
---
"""
OWNER = """\
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: {name}
  namespace: flux-system
spec:
  interval: 10m
  path: ./{path}
  prune: true
  sourceRef:
    kind: GitRepository
    name: flux-system
"""
APPLICATION = """\
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: {name}
  namespace: argocd
spec:
  project: default
  source:
    repoURL: ssh://git@git.example.org/acme/fleet
    targetRevision: main
    path: {path}
  destination:
    name: in-cluster
  syncPolicy:
    automated:
      prune: true
"""
DEPLOYMENT = """\
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {name}
  labels:
    app.kubernetes.io/name: {name}
spec:
  replicas: 2
  selector:
    matchLabels:
      app.kubernetes.io/name: {name}
  template:
    metadata:
      labels:
        app.kubernetes.io/name: {name}
    spec:
      containers:
        - name: main
          image: registry.example.org/{app}/{name}:1.{version}.0
          ports:
            - name: http
              containerPort: 8080
          envFrom:
            - configMapRef:
                name: {name}
          resources:
            requests:
              cpu: 100m
              memory: 128Mi
          readinessProbe:
            httpGet:
              path: /ready
              port: http
"""
SERVICE = """\
apiVersion: v1
kind: Service
metadata:
  name: {name}
spec:
  selector:
    app.kubernetes.io/name: {name}
  ports:
    - name: http
      port: 80
      targetPort: http
# {app}
"""
CONFIG = """\
apiVersion: v1
kind: ConfigMap
metadata:
  name: {name}
data:
  APP: {app}
  LOG_LEVEL: info
  VERSION: "{version}"
"""
RELEASE = """\
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: {name}
spec:
  interval: 1h
  chart:
    spec:
      chart: ./charts/{chart}
      sourceRef:
        kind: GitRepository
        name: flux-system
        namespace: flux-system
  values:
{values}"""
POLICY = """\
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: policy{number}
spec:
  matchConstraints:
    resourceRules:
      - {{apiGroups: [apps], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [deployments]}}
  validations:
    - expression: "{expression}"
      message: rule {number} is broken
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: policy{number}
spec:
  policyName: policy{number}
  validationActions: [Deny]
  matchResources:
    namespaceSelector:
      matchExpressions: [{{key: kubernetes.io/metadata.name, operator: NotIn, values: [kube-system]}}]
"""
# Each holds of each Deployment, so that all of it is evaluated.
EXPRESSIONS = (
    "object.spec.template.spec.containers.all(c, !c.image.endsWith(':latest{number}'))",
    "object.spec.template.spec.containers.all(c, c.image.matches('^registry[.]example[.]org/[a-z0-9/]+:[0-9.{number}]+$'))",
    "object.spec.template.spec.containers.all(c, quantity(c.resources.requests.memory).isLessThan(quantity('{number}Gi')))",
    "'app.kubernetes.io/name' in object.metadata.labels && object.spec.replicas < 10 + {number}",
    "oldObject == null || (object.spec.selector == oldObject.spec.selector && !has(object.spec.template.spec.volumes))",
)


def expression(number):
    return EXPRESSIONS[number % len(EXPRESSIONS)].format(number=number)


def checks(count):
    """A server's config."""
    return "policy:\n  checks:\n" + "".join(
        f'    - {{name: check{number}, kinds: [Deployment], expression: "{expression(number)}"}}\n' for number in range(count))


def write_policies(top, count):
    write(top / "clusters/main/policies.yaml", OWNER.format(name="policies", path="policies"))
    write(top / "policies/all.yaml", "".join(POLICY.format(number=number, expression=expression(number)) for number in range(count)))


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def write_base(top, version):
    write(top / "base/shared.yaml", CONFIG.format(name="shared", app="all", version=version))
    write(top / "base/kustomization.yaml", "resources:\n  - shared.yaml\n")


def write_deployment(top, app, name, version):
    write(top / f"apps/{app}/{name}-deployment.yaml", DEPLOYMENT.format(name=name, app=app, version=version))


def write_fleet(top, owners, owner=OWNER):
    if owner == OWNER:
        write(top / "clusters/main/flux-system/gotk-sync.yaml", SYNC + owner.format(name="flux-system", path="clusters/main"))
    else:
        write(top / "clusters/main.yaml", owner.format(name="main", path="clusters/main"))
    write_base(top, 0)
    for app in (f"app{number}" for number in range(owners)):
        write(top / f"clusters/main/{app}.yaml", owner.format(name=app, path=f"apps/{app}"))
        write(top / f"apps/{app}/namespace.yaml", f"apiVersion: v1\nkind: Namespace\nmetadata:\n  name: {app}\n")
        resources = ["../../base", "namespace.yaml"]
        for name in (f"part{number}" for number in range(6)):
            write_deployment(top, app, name, 0)
            write(top / f"apps/{app}/{name}-service.yaml", SERVICE.format(name=name, app=app))
            write(top / f"apps/{app}/{name}-config.yaml", CONFIG.format(name=name, app=app, version=0))
            resources += [f"{name}-{kind}.yaml" for kind in ("deployment", "service", "config")]
        listed = "".join(f"  - {resource}\n" for resource in resources)
        write(top / f"apps/{app}/kustomization.yaml", f"namespace: {app}\nresources:\n{listed}")


def write_release(top, app, chart, values):
    """Adds a release of a chart in git to one of write_fleet's Kustomizations."""
    write(top / f"apps/{app}/release.yaml", RELEASE.format(name=app, chart=chart, values=textwrap.indent(values, "    ")))
    with open(top / f"apps/{app}/kustomization.yaml", "a") as listed:
        listed.write("  - release.yaml\n")


def write_releases(top, owners):
    """Gives each Kustomization a release with three objects."""
    write(top / "charts/web/Chart.yaml", "apiVersion: v2\nname: web\nversion: 1.0.0\n")
    for kind, text in {"deployment": DEPLOYMENT, "service": SERVICE, "config": CONFIG}.items():
        write(top / f"charts/web/templates/{kind}.yaml",
              text.format(name="{{ .Release.Name }}", app="{{ .Values.app }}", version="{{ .Values.version }}"))
    for app in (f"app{number}" for number in range(owners)):
        write_release(top, app, "web", f"app: {app}\nversion: 1\n")
