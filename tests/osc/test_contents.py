import pytest

from gardens import accounts, garden, levels, one, pool, shoot, stream

INTERNAL = "service.beta.kubernetes.io/{}-load-balancer-internal"


def service(annotations=None, **spec):
    made = one("v1", "Service", "web", "shop", spec={"type": "LoadBalancer"} | spec)
    made["metadata"]["annotations"] = annotations
    return made


def volume(storage_class=None, size="100Gi"):
    return {"storageClassName": storage_class, "resources": {"requests": {"storage": size}}}


def claim(storage_class=None, size="100Gi"):
    return one("v1", "PersistentVolumeClaim", "data", "shop", spec=volume(storage_class, size))


def snapshot(source):
    spec = {"source": {"persistentVolumeClaimName": source}}
    return one("snapshot.storage.k8s.io/v1", "VolumeSnapshot", "backup", "shop", spec=spec)


def workload(kind, pod=None, **spec):
    return one("apps/v1", kind, "db", "shop", spec={"template": {"spec": {"containers": [{}]} | (pod or {})}} | spec)


def storage_class(name, provisioner, **parameters):
    return one("storage.k8s.io/v1", "StorageClass", name, None, provisioner=provisioner, parameters=parameters)


@pytest.mark.parametrize(
    ("written", "public"),
    [
        (service(), "1"),
        (service(type="NodePort"), "0"),
        (service(loadBalancerClass="tailscale"), "0"),
        (service({INTERNAL.format("onmetal"): "true"}), "0"),
        (service({INTERNAL.format("ironcore"): "true"}), "0"),
        (service({INTERNAL.format("onmetal"): "True"}), "1"),
        (service({INTERNAL.format("azure"): "true"}), "1"),
    ],
)
def test_only_public_load_balancers_count(budgets, written, public):
    assert levels(budgets(garden(shoot(), inside=[written])), "publicLoadBalancers")[0] == public


@pytest.mark.parametrize(
    ("name", "defined", "stated", "tier", "notes"),
    [
        (None, [], {}, "fast", 0),
        ("default", [], {}, "fast", 0),
        ("fast", [], {}, "fast", 0),
        ("slow", [], {}, "slow", 0),
        ("archive", [], {}, "fast", 1),
        ("archive", [storage_class("archive", "csi.ironcore.dev", type="slow")], {}, "slow", 0),
        ("archive", [storage_class("archive", "csi.ironcore.dev", type="slow")], {"archive": "fast"}, "fast", 0),
        ("default", [], {"default": "slow"}, "slow", 0),
        ("slow", [storage_class("slow", "csi.ironcore.dev", type="other")], {}, "slow", 0),
        ("cephfs", [], {"cephfs": "none"}, None, 0),
        ("cephfs", [storage_class("cephfs", "rook-ceph.cephfs.csi.ceph.com")], {}, None, 0),
    ],
)
def test_claims_and_their_snapshots_by_tier(budgets, findings, name, defined, stated, tier, notes):
    files = garden(shoot(), inside=[claim(name), snapshot("data"), *defined], classes=stated, shootLimit=5)
    found = budgets(files)
    assert levels(found, "storage.fast")[0] == ("150Gi" if tier == "fast" else "50Gi")
    assert levels(found, "storage.slow")[0] == ("100Gi" if tier == "slow" else "0")
    for each in ("fast", "slow"):
        assert levels(found, f"snapshotStorage.{each}")[0] == ("100Gi" if tier == each else "0")
    assert ["is counted as fast" in each["message"] for each in findings(files)] == [True] * notes


def test_a_class_has_the_tier_that_it_is_deployed_with_or_else_written_with(budgets):
    written = stream(storage_class("cold", "a", type="slow"))
    files = garden(shoot(), inside=[claim("cold")]) | {"examples/class.yaml": written}
    assert levels(budgets(files), "storage.slow")[0] == "100Gi"
    patch = "{target: {kind: StorageClass}, patch: '- {op: replace, path: /parameters/type, value: fast}'}"
    overlay = f"{{resources: [apps.yaml, class.yaml], patches: [{patch}]}}"
    files |= {"clusters/prod/class.yaml": written, "clusters/prod/kustomization.yaml": overlay}
    assert levels(budgets(files), "storage.slow")[0] == "0"


def test_a_class_has_the_tier_of_its_own_cluster(budgets):
    files = garden(shoot(), inside=[claim("cold"), storage_class("cold", "a", type="slow")])
    other = {"clusters/a/class.yaml": stream(storage_class("cold", "a", type="fast"))}
    other[".quota-lint.yaml"] = files[".quota-lint.yaml"]
    assert levels(budgets(files | other), "storage.slow")[0] == "100Gi"


def test_a_snapshot_finds_a_claim_whose_name_ends_in_a_number(budgets):
    numbered = one("v1", "PersistentVolumeClaim", "data-1", "shop", spec=volume())
    assert levels(budgets(garden(shoot(), inside=[numbered, snapshot("data-1")])), "snapshotStorage.fast")[0] == "100Gi"


def test_storage_that_is_not_oscs_is_no_consumer(budgets):
    workers = [pool(dataVolumes=[{"name": "scratch", "type": "cephfs", "size": "1Gi"}])]
    inside = [claim("cephfs"), snapshot("data"), workload("Deployment")]
    [account] = accounts(budgets(garden(shoot(workers=workers), inside=inside, classes={"cephfs": "none"})))
    assert [list(each["each"]) for each in account["consumers"]] == [["natGateways"], ["storage.fast"]]


def test_the_graph_shows_what_an_account_is_charged_for(cli):
    graph = cli("graph", "--format", "json", files=garden(shoot(), inside=[service()], shootLimit=1)).json
    kinds = {node["id"]: node["kind"] for node in graph["nodes"]}
    assert {kinds[edge["target"]] for edge in graph["edges"] if kinds[edge["source"]] == "Quota"} == {
        "Service",
        "Shoot",
    }


def test_claim_templates_follow_their_autoscaler(budgets):
    templates = [{"metadata": {"name": "data"}, "spec": volume("slow")}]
    spec = {"scaleTargetRef": {"kind": "StatefulSet", "name": "db"}, "minReplicas": 2, "maxReplicas": 5}
    scaler = one("autoscaling/v2", "HorizontalPodAutoscaler", "db", "shop", spec=spec)
    inside = [workload("StatefulSet", volumeClaimTemplates=templates), scaler, snapshot("data-db-1")]
    found = budgets(garden(shoot(), inside=inside))
    assert levels(found, "storage.slow") == ("200Gi", "500Gi", "500Gi")
    assert levels(found, "snapshotStorage.slow")[0] == "100Gi"


def test_ephemeral_volumes_count_at_their_peak(budgets, findings):
    pod = {"volumes": [{"name": "scratch", "ephemeral": {"volumeClaimTemplate": {"spec": volume("slow")}}}]}
    files = garden(shoot(), inside=[workload("Deployment", pod, replicas=4)], shootLimit=4)
    assert levels(budgets(files), "storage.slow") == ("400Gi", "400Gi", "500Gi")
    assert [each["rule"] for each in findings(files)] == ["rollout-blocked"]


@pytest.mark.parametrize(
    ("inside", "extra", "state", "rules"),
    [
        ([workload("DaemonSet")], {}, "full", []),
        ([snapshot("gone")], {}, "partial", ["not-analysed"]),
        ([snapshot(None)], {}, "partial", ["not-analysed"]),
        ([claim() | {"spec": {}}], {}, "partial", ["invalid-resources"]),
        ([claim(size="${SIZE}")], {}, "partial", ["not-analysed"]),
        ([claim(size="1GB")], {}, "partial", ["invalid-quantity"]),
        ([service(type="${TYPE}")], {}, "partial", ["not-analysed"]),
        ([], {"broken.yaml": "apiVersion: v1\nkind: Service\nspec: ["}, "partial", ["unreadable-input"]),
        ([], {"db/kustomization.yaml": "resources:\n- https://example.com/a/b//c"}, "partial", ["not-analysed"]),
    ],
)
def test_gaps_inside_a_shoot_reach_its_account(cli, inside, extra, state, rules):
    files = garden(shoot(), inside=inside, shootLimit=1) | {f"clusters/prod/{name}": extra[name] for name in extra}
    report = cli("--format", "json", files=files).json
    assert [row["state"] for row in report["coverage"]] == [state]
    assert [each["rule"] for each in report["findings"]] == rules


@pytest.mark.parametrize(
    ("inside", "line"),
    [(snapshot("gone"), '"persistentVolumeClaimName": "gone"'), (claim("archive"), '"storageClassName": "archive",')],
)
def test_a_note_is_on_the_name_that_is_not_known(findings, inside, line):
    files = garden(shoot(), inside=[inside], shootLimit=1)
    [note] = findings(files)
    assert files[note["path"]].splitlines()[note["line"] - 1].strip() == line


def test_a_limit_or_a_tier_that_is_not_known_hides_no_object(cli):
    assert "Not read" not in cli("size", files=garden(shoot(), inside=[claim("archive")])).out


def test_a_folder_that_is_only_named_like_a_shoot_is_not_charged_to_it(budgets):
    files = garden(shoot()) | {"garden-shop/prod/kustomization.yaml": "resources: [web.yaml]"}
    files["garden-shop/prod/web.yaml"] = stream(service(), workload("Deployment"))
    assert levels(budgets(files), "publicLoadBalancers")[0] == "0"
