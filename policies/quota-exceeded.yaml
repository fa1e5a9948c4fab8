id: quota-exceeded
severity: error
summary: What must always run is over a cap.
# Raised in linter/quota_lint/checks/sizing.py
# Raised in linter/quota_lint/quotas/kubernetes/gke.py
# Raised in linter/quota_lint/quotas/kubernetes/rancher.py
check: quota_exceeded
silences: [unusable-quota]
help: |
  The steady state is every workload at its replica count or its autoscaler's minimum, with all claims and counted
  objects. The rule fires when that is over a cap, or leaves no room for even one unit of a pool, Job or CronJob.

  Raise the cap to the number given (`quota-lint size --write` does it), or shrink the workloads shown.
examples:
  - fails: 12 replicas under a cap of 10
    manifests: |
      apiVersion: v1
      kind: ResourceQuota
      metadata: {name: team}
      spec:
        hard:
          pods: 10  # here
      ---
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web}
      spec:
        replicas: 12
        template:
          spec:
            containers: [{name: app}]
  - passes: 8 replicas
    manifests: |
      apiVersion: v1
      kind: ResourceQuota
      metadata: {name: team}
      spec:
        hard:
          pods: 10
      ---
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web}
      spec:
        replicas: 8
        template:
          spec:
            containers: [{name: app}]
