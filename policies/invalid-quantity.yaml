id: invalid-quantity
severity: error
summary: A value is not a quantity, or is negative.
# Raised in linter/quota_lint/quotas/kairon.py
# Raised in linter/quota_lint/workloads/amounts.py
# Raised in linter/quota_lint/workloads/kairon/amounts.py
check: verdicts
help: |
  Kubernetes knows the suffixes `m k M G T P E` and `Ki Mi Gi Ti Pi Ei`, in exactly that case: `1GB`, `1gi` and `1K`
  are refused.

  Kairon has a grammar of its own, in which `K` is valid, `k` and `0` are not, and every value is a quoted string.
  One malformed MachineQuota cap stops Machines from being scheduled in the whole cluster.
examples:
  - fails: GB is no suffix
    manifests: |
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        containers:
          - name: app
            resources:
              requests: {memory: 1GB}  # here
  - passes: Gi is one
    manifests: |
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        containers:
          - name: app
            resources:
              requests: {memory: 1Gi}
