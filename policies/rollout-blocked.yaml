id: rollout-blocked
severity: warning
summary: A quota leaves no room for a rolling update.
# Raised in linter/quota_lint/checks/sizing.py
check: rollout_blocked
help: |
  With 1 to 3 replicas the default strategy lets no old pod go first, and so does `maxUnavailable: 0`. If the quota
  has no room for one new pod, the rollout never ends, and the old version keeps running. An autoscaled
  workload needs that room at its maximum too, with the others at theirs, or it cannot be deployed under load. The
  same goes for the second set of a blue-green Rollout, the extra ReplicaSet under `count/replicasets.apps`, and the
  root disks of the extra nodes in an OSC update.

  Raise the cap, or let one unit be unavailable.
examples:
  - fails: no room for a third pod
    manifests: |
      apiVersion: v1
      kind: ResourceQuota
      metadata: {name: team}
      spec:
        hard:
          pods: 2  # here
      ---
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web}
      spec:
        replicas: 2
        template:
          spec:
            containers: [{name: app}]
  - passes: an old pod may go first
    manifests: |
      apiVersion: v1
      kind: ResourceQuota
      metadata: {name: team}
      spec:
        hard:
          pods: 2
      ---
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web}
      spec:
        replicas: 2
        strategy:
          rollingUpdate: {maxUnavailable: 1}
        template:
          spec:
            containers: [{name: app}]
