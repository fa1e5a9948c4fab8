"""Seeded generators of repositories to time. Each takes a size, and its files grow in step with that."""

import subprocess
from pathlib import Path
from random import Random

QUOTA = """\
apiVersion: v1
kind: ResourceQuota
metadata:
  name: compute
  namespace: {namespace}
spec:
  hard:
    pods: "{pods}"
    requests.cpu: "{pods}"
    requests.memory: {pods}Gi
    limits.memory: {memory}Gi
"""
LIMIT_RANGE = """\
apiVersion: v1
kind: LimitRange
metadata:
  name: defaults
  namespace: {namespace}
spec:
  limits:
    - type: Container
      default:
        cpu: 1000m
        memory: 1000Mi
      defaultRequest:
        cpu: 10m
        memory: 100Mi
"""
NAMESPACE = """\
apiVersion: v1
kind: Namespace
metadata:
  name: {namespace}
  labels:
    example.com/environment: production
    pod-security.kubernetes.io/enforce: restricted
  annotations:
    example.com/owner: "Team {namespace}: {namespace}@example.invalid"
    example.com/source: https://git.example.invalid/teams/{namespace}
    example.com/channel: {namespace}-alerts
"""
ROLE = """\
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {name}
  namespace: {namespace}
rules:
{rules}---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {name}
  namespace: {namespace}
subjects:
  - kind: Group
    name: "github:{namespace}"
    apiGroup: rbac.authorization.k8s.io
roleRef:
  kind: Role
  name: {name}
  apiGroup: rbac.authorization.k8s.io
"""
RULE = """\
  - apiGroups:
      - "{group}"
    resources:
      - "{resource}"
      - "{resource}/status"
    verbs:
      - "get"
      - "list"
      - "watch"
      - "patch"
"""
NETWORK_POLICY = """\
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: allow-{name}
  namespace: {namespace}
spec:
  podSelector: {{}}
  policyTypes:
    - Ingress
  ingress:
    - from:
        - namespaceSelector:
            matchLabels:
              component: {name}
"""
APP = """\
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {name}
  namespace: {namespace}
  labels:
    app: {name}
spec:
  replicas: {replicas}
  selector:
    matchLabels:
      app: {name}
  template:
    metadata:
      labels:
        app: {name}
    spec:
      containers:
        - name: app
          image: registry.example.invalid/{name}:1.0
          ports:
            - name: http
              containerPort: 8080
          env:
            - name: LOG_LEVEL
              value: info
          resources:
            requests:
              cpu: {cpu}m
              memory: 256Mi
            limits:
              memory: {memory}
---
apiVersion: v1
kind: Service
metadata:
  name: {name}
  namespace: {namespace}
spec:
  selector:
    app: {name}
  ports:
    - port: 80
      targetPort: http
"""
PATCH = """\
  - patch: |-
      apiVersion: apps/v1
      kind: Deployment
      metadata:
        name: {name}
        namespace: base
      spec:
        template:
          spec:
            containers:
              - name: app
                resources:
                  requests:
                    cpu: {cpu}m
"""
FLUX = """\
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: {name}
  namespace: flux-system
spec:
  path: ./overlays/{name}
  sourceRef:
    kind: GitRepository
    name: flux-system
  postBuild:
    substitute:
      TEAM: {name}
"""
APPLICATION_SET = """\
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata:
  name: teams
  namespace: argocd
spec:
  goTemplate: true
  generators:
    - matrix:
        generators:
          - git:
              repoURL: https://git.example.invalid/platform.git
              directories:
                - path: overlays/*
          - list:
              elements: [{cluster: east}, {cluster: west}, {cluster: north}]
  template:
    metadata:
      name: "{{ .path.basename }}-{{ .cluster }}"
    spec:
      source:
        repoURL: https://git.example.invalid/platform.git
        path: "{{ .path.path }}"
      destination:
        name: "{{ .cluster }}"
        namespace: "{{ .path.basename }}"
"""
HELM_RELEASE = """\
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: app-{number}
  namespace: chart-0
spec:
  chart:
    spec:
      chart: ./charts/chart-0
      sourceRef:
        kind: GitRepository
        name: flux-system
  values:
    memory: {memory}Mi
"""
RUNNERS = """\
apiVersion: actions.github.com/v1alpha1
kind: AutoscalingRunnerSet
metadata:
  name: {name}
  namespace: {namespace}
spec:
  maxRunners: {most}
  template:
    spec:
      runtimeClassName: kata
      containers:
        - name: runner
          resources:
            requests:
              cpu: 500m
"""
RUNTIME_CLASS = """\
apiVersion: node.k8s.io/v1
kind: RuntimeClass
metadata:
  name: kata
handler: kata
overhead:
  podFixed:
    cpu: 250m
"""
COMPONENT = """\
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources: [app.yaml]
"""
IMAGE = """\
images:
  - name: registry.example.invalid/NAME
    newTag: "2.0"
"""
SCOPE = """\
  scopeSelector:
    matchExpressions:
      - {{scopeName: PriorityClass, operator: In, values: [{name}]}}
"""


class Repo:
    def __init__(self, folder, seed=0):
        self.folder = Path(folder)
        self.random = Random(seed)

    def write(self, name, *documents):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("---\n".join(documents))

    def git(self, *arguments):
        author = ["-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.invalid"]
        subprocess.run(["git", *author, *arguments], cwd=self.folder, check=True)

    def commit(self):
        self.git("init", "-q")
        self.git("add", ".")
        self.git("commit", "-qm", "Start")

    def app(self, name, namespace, memory="512Mi"):
        replicas, cpu = self.random.randint(1, 4), self.random.randrange(50, 500, 50)
        return APP.format(name=name, namespace=namespace, replicas=replicas, cpu=cpu, memory=memory)

    def role(self, name, namespace, rules):
        resources = self.random.choices(["pods", "secrets", "deployments", "ingresses", "jobs", "services"], k=rules)
        listed = "".join(RULE.format(group=self.random.choice(["", "apps"]), resource=each) for each in resources)
        return ROLE.format(name=name, namespace=namespace, rules=listed)

    def guardrails(self, namespace, workloads):
        quota = QUOTA.format(namespace=namespace, pods=5 * workloads + 5, memory=10 * workloads + 10)
        return quota, LIMIT_RANGE.format(namespace=namespace)


def namespaces(repo, size):
    """A platform team's plain repository: six files for each of `size` namespaces."""
    for number in range(size):
        name = f"team-{number}"
        quota, limits = repo.guardrails(name, 9)
        policies = [NETWORK_POLICY.format(name=each, namespace=name) for each in ("ingress", "monitoring", "self")]
        files = {
            "00-namespace": [NAMESPACE.format(namespace=name)],
            "01-rbac": [repo.role("admin", name, 6)],
            "02-limitrange": [limits],
            "03-resourcequota": [quota],
            "04-networkpolicy": policies,
            "05-deployer": [repo.role("deployer", name, repo.random.randint(12, 24))],
        }
        for file, documents in files.items():
            repo.write(f"namespaces/{name}/{file}.yaml", *documents)


def workloads(repo, size, memory="512Mi"):
    """One namespace with `size` Deployments and Services."""
    repo.write("team/guardrails.yaml", *repo.guardrails("team", size))
    for number in range(size):
        repo.write(f"team/app-{number}.yaml", repo.app(f"app-{number}", "team", memory))


def findings(repo, size):
    """The same, with a mistake in each Deployment."""
    workloads(repo, size, memory="128Mi")


def overlays(repo, size, apps=4):
    """`size` overlays, ten to a base. Each has its own namespace, with a quota and a LimitRange."""
    for number in range(size):
        base, names = f"bases/base-{number // 10}", [f"app-{each}" for each in range(apps)]
        if number % 10 == 0:
            files = {f"{name}.yaml": [repo.app(name, "base")] for name in names}
            files |= {"guardrails.yaml": repo.guardrails("base", apps), "rbac.yaml": [repo.role("app", "base", 8)]}
            for file, documents in files.items():
                repo.write(f"{base}/{file}", *documents)
            repo.write(f"{base}/kustomization.yaml", "resources:\n" + "".join(f"  - {file}\n" for file in files))
        patches = "".join(PATCH.format(name=name, cpu=repo.random.randrange(50, 900, 50)) for name in names[::2])
        head = (
            f"namespace: team-{number}\nresources:\n  - ../../{base}\nlabels:\n  - pairs:\n      team: team-{number}\n"
        )
        repo.write(f"overlays/team-{number}/kustomization.yaml", f"{head}patches:\n{patches}")


def patches(repo, size):
    """One overlay with `size` patches."""
    overlays(repo, 1, apps=2 * size)


def flux(repo, size):
    """`size` overlays, each deployed by Flux to one of three clusters."""
    overlays(repo, size)
    for number in range(size):
        repo.write(f"clusters/site-{number % 3}/team-{number}.yaml", FLUX.format(name=f"team-{number}"))


def charts(repo, size):
    """`size` local Helm charts."""
    for number in range(size):
        name = f"chart-{number}"
        repo.write(f"charts/{name}/Chart.yaml", f"apiVersion: v2\nname: {name}\nversion: 1.0.0\n")
        repo.write(f"charts/{name}/values.yaml", "memory: 512Mi\n")
        repo.write(
            f"charts/{name}/templates/all.yaml",
            *repo.guardrails(name, 1),
            repo.app("app", name, "{{ .Values.memory }}"),
        )


def argo(repo, size):
    """`size` overlays, which one ApplicationSet sends to each of three clusters."""
    overlays(repo, size)
    repo.write("argocd/teams.yaml", APPLICATION_SET)


def releases(repo, size):
    """One chart, released to each of `size` clusters with values of its own."""
    charts(repo, 1)
    for number in range(size):
        repo.write(f"clusters/site-{number}/app.yaml", HELM_RELEASE.format(number=number, memory=512 + number))


def runners(repo, size):
    """`size` runner pools, five to a namespace, in one file."""
    documents = [RUNTIME_CLASS]
    for number in range(size):
        namespace = f"ci-{number // 5}"
        documents += repo.guardrails(namespace, 9) if number % 5 == 0 else ()
        documents.append(RUNNERS.format(name=f"pool-{number}", namespace=namespace, most=repo.random.randint(2, 12)))
    repo.write("runners.yaml", *documents)


def loose(repo, size):
    """`size` teams with three environments each, whose quotas are kept apart and applied by hand."""
    for number in range(size):
        name = f"team-{number}"
        repo.write(f"apps/{name}/base/app.yaml", repo.app("app", name))
        repo.write(f"apps/{name}/base/kustomization.yaml", "resources: [app.yaml]\n")
        for stage in ("dev", "stage", "prod"):
            repo.write(f"apps/{name}/{stage}/kustomization.yaml", "resources: [../base]\n")
            repo.write(f"quotas/{stage}/{name}.yaml", *repo.guardrails(name, 1))


def components(repo, size, fields=IMAGE):
    """One overlay with `size` components, each of which adds an app and sets its image."""
    names = [f"app-{number}" for number in range(size)]
    for name in names:
        repo.write(f"components/{name}/app.yaml", repo.app(name, "team"))
        repo.write(f"components/{name}/kustomization.yaml", COMPONENT + fields.replace("NAME", name))
    listed = "".join(f"  - ../components/{name}\n" for name in names)
    repo.write("overlay/guardrails.yaml", *repo.guardrails("team", size))
    repo.write("overlay/kustomization.yaml", f"resources: [guardrails.yaml]\ncomponents:\n{listed}")


def scopes(repo, size):
    """One namespace with `size` priority classes, each with a quota and an app."""
    for number in range(size):
        name = f"class-{number}"
        quota = repo.guardrails("team", 1)[0].replace("compute", name) + SCOPE.format(name=name)
        app = repo.app(name, "team").replace("containers:", f"priorityClassName: {name}\n      containers:")
        repo.write(f"team/{name}.yaml", quota, app)


def alternatives(repo, size):
    """`size` overlays of one app, for a namespace that `size` other apps share.

    Each overlay has a budget of its own that lists every app, so the result grows with the square of `size`.
    """
    workloads(repo, size)
    repo.write("base/app.yaml", repo.app("site", "team"))
    repo.write("base/kustomization.yaml", "resources: [app.yaml]\n")
    for number in range(size):
        repo.write(f"sites/site-{number}/kustomization.yaml", "resources: [../../base]\n")


def overdrawn(repo, number):
    """The documents of a namespace whose app does not fit its quota."""
    name = f"team-{number}"
    return *repo.guardrails(name, 1), repo.app("app", name, memory="64Gi")


def ignores(repo, size, section="ignore", entry="rule: quota-exceeded, reason: known"):
    """`size` namespaces with a finding each, and an `ignore` entry for the path of each."""
    for number in range(size):
        repo.write(f"teams/team-{number}/all.yaml", *overdrawn(repo, number))
    entries = "".join(f"  - {{paths: [teams/team-{number}/**], {entry}}}\n" for number in range(size))
    repo.write(".quota-lint.yaml", f"{section}:\n{entries}")


def overrides(repo, size):
    """The same, with entries of `overrides`."""
    ignores(repo, size, "overrides", "rules: {quota-exceeded: warning}")


def edited(repo, size):
    """`size` namespaces with a finding each, in one file. Each app has changed since the last commit."""
    documents = [document for number in range(size) for document in overdrawn(repo, number)]
    repo.write("all.yaml", *documents)
    repo.commit()
    repo.write("all.yaml", *(document.replace("64Gi", "65Gi") for document in documents))


def renamed(repo, size):
    """`size` namespaces with a finding each, whose folder was renamed and whose apps changed since the commit."""
    teams = [overdrawn(repo, number) for number in range(size)]
    for number, documents in enumerate(teams):
        repo.write(f"teams/team-{number}/all.yaml", *documents)
    repo.commit()
    repo.git("mv", "teams", "tenants")
    for number, documents in enumerate(teams):
        repo.write(f"tenants/team-{number}/all.yaml", *(document.replace("64Gi", "65Gi") for document in documents))


SHAPES = {
    shape.__name__: shape
    for shapes in (
        (namespaces, workloads, findings, overlays, patches, flux, argo, loose, runners, charts, releases),
        (components, scopes, alternatives, ignores, overrides, edited, renamed),
    )
    for shape in shapes
}
