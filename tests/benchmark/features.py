"""Generators of input for particular features, in most of which two things grow together."""

import json

from exports import write_export
from repos import Repo, charts, components, flux, overdrawn

KUBECTL = """\
#!/bin/sh
case $2 in pods) exec /bin/cat export.json ;; view) ;; *) echo '{"items": []}' ;; esac
"""
CPU_DEFAULT = {"spec": {"containers": [{"(name)": "*", "resources": {"limits": {"+(cpu)": "1"}}}]}}
OPERATORS = {
    ("postgresql.cnpg.io/v1", "Cluster"): {"instances": 2, "storage": {"size": "1Gi"}},
    ("rabbitmq.com/v1beta1", "RabbitmqCluster"): {"replicas": 1},
    ("monitoring.coreos.com/v1", "Prometheus"): {},
    ("keda.sh/v1alpha1", "ScaledObject"): {"scaleTargetRef": {"name": "app"}, "maxReplicaCount": 4},
}


def manifest(api_version, kind, spec, **metadata):
    return json.dumps({"apiVersion": api_version, "kind": kind, "metadata": metadata, "spec": spec}) + "\n"


def kyverno(name, resources, **action):
    rule = {"name": "rule", "match": {"resources": resources}, **action}
    return manifest("kyverno.io/v1", "ClusterPolicy", {"rules": [rule]}, name=name)


def teams(repo, size, workloads=1):
    """A folder with a quota and an app for each of `size` namespaces. Gives their names."""
    names = [f"team-{number}" for number in range(size)]
    for name in names:
        repo.write(f"teams/{name}/all.yaml", *repo.guardrails(name, workloads), repo.app("app", name))
    return names


def kustomization(repo, folder, resources):
    repo.write(f"{folder}/kustomization.yaml", "resources:\n" + "".join(f"  - {each}\n" for each in resources))


def repeats(repo, size):
    """One overlay with `size` components, each of which adds an app and sets the same namespace and label."""
    components(repo, size, "namespace: team\nlabels:\n  - pairs: {tier: web}\n")


def policies(repo, size):
    """`size` namespaces, each with a Kyverno policy that changes its pods and one that gives it a further quota."""
    names = teams(repo, size)
    for name in names:
        quota = {"kind": "ResourceQuota", "name": "pods", "namespace": name, "data": {"spec": {"hard": {"pods": 9}}}}
        repo.write(
            f"teams/{name}/policies.yaml",
            kyverno(
                f"{name}-cpu", {"kinds": ["Pod"], "namespaces": [name]}, mutate={"patchStrategicMerge": CPU_DEFAULT}
            ),
            kyverno(f"{name}-quota", {"kinds": ["Namespace"], "names": [name]}, generate=quota),
        )
    kustomization(repo, "teams", (f"{name}/{file}.yaml" for name in names for file in ("all", "policies")))


def validations(repo, size):
    """`size` folders that are applied by hand, beside as many Kyverno policies that only validate."""
    for name in teams(repo, size):
        repo.write(f"policies/{name}.yaml", kyverno(name, {"kinds": ["Pod"]}, validate={"pattern": {}}))


def operators(repo, size):
    """`size` namespaces, each with objects of four operators."""
    for name in teams(repo, size, workloads=9):
        objects = (manifest(*kind, spec, name="own", namespace=name) for kind, spec in OPERATORS.items())
        repo.write(f"teams/{name}/operated.yaml", *objects)


def helmfile(repo, size):
    """A helmfile with two environments, and `size` releases of one chart."""
    charts(repo, 1)
    entry = "  - {{name: app-{0}, chart: ./charts/chart-0, namespace: team-{0}, values: [memory.yaml.gotmpl]}}\n"
    template = repo.folder / "charts/chart-0/templates/all.yaml"
    template.write_text(template.read_text().replace("chart-0", "{{ .Release.Namespace }}"))
    environments = "environments:\n  dev: {values: [{memory: 512Mi}]}\n  prod: {values: [{memory: 1Gi}]}\n"
    repo.write("helmfile.yaml.gotmpl", environments, "releases:\n" + "".join(map(entry.format, range(size))))
    repo.write("memory.yaml.gotmpl", "memory: {{ .Values.memory }}\n")


def gaps(repo, size):
    """One overlay with `size` namespaces, and as many remote bases that may land in any of them."""
    names = teams(repo, size)
    remote = (f"https://git.example.invalid/addons/{name}//base?ref=v1" for name in names)
    kustomization(repo, "teams", (*(f"{name}/all.yaml" for name in names), *remote))


def mistakes(repo, size, path="teams/team-{}/all.yaml"):
    """`size` namespaces, each with a misspelt key and a cap that is too low."""
    files = {}
    for number in range(size):
        quota, *others = overdrawn(repo, number)
        files.setdefault(path.format(number), []).extend((f'{quota}    count/deployments: "9"\n', *others))
    for name, documents in files.items():
        repo.write(name, *documents)
    repo.commit()


def monolith(repo, size):
    """The same, in one file."""
    mistakes(repo, size, "all.yaml")


def tenant(repo, size):
    """Two checkouts: `apps`, with `size` folders, and `platform`, where Flux deploys the namespace of each."""
    apps, platform = Repo(repo.folder / "apps"), Repo(repo.folder / "platform")
    flux(platform, size)
    for number in range(size):
        apps.write(f"team-{number}/app.yaml", apps.app("tenant", f"team-{number}"))
    apps.commit()
    platform.commit()


def platform(repo, size):
    """Two checkouts: `apps`, one overlay for `size` namespaces, and `platform`, with a folder for each quota."""
    apps, platform = Repo(repo.folder / "apps"), Repo(repo.folder / "platform")
    names = [f"team-{number}" for number in range(size)]
    for name in names:
        apps.write(f"{name}.yaml", apps.app("app", name))
        platform.write(f"{name}/guardrails.yaml", *platform.guardrails(name, 1))
    kustomization(apps, ".", (f"{name}.yaml" for name in names))
    apps.commit()
    platform.commit()


def cluster(repo, size):
    """A cluster of `size` pods, as a stand-in for kubectl prints it."""
    write_export(repo, size, "json")
    repo.write("bin/kubectl", KUBECTL)
    (repo.folder / "bin/kubectl").chmod(0o755)


SHAPES = {
    shape.__name__: shape
    for shape in (
        repeats,
        policies,
        validations,
        operators,
        helmfile,
        gaps,
        mistakes,
        monolith,
        tenant,
        platform,
        cluster,
    )
}
