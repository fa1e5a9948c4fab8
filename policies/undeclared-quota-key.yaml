id: undeclared-quota-key
severity: error
summary: A container lacks a value that a quota makes mandatory.
# Raised in linter/quota_lint/quotas/kubernetes/mandatory.py
check: verdicts
help: |
  A ResourceQuota on `cpu`, `memory`, or their `requests.` or `limits.` forms makes that value mandatory in every
  container of every pod that it covers, init containers and sidecars included. The Deployment is accepted, its pods
  are not, and the only sign is a `FailedCreate` event.

  A limit stands in for a missing request, a LimitRange default fills what is left, and any pod-level value waives
  the demand. The rule fires on what is still missing after all that. It is a warning where something unread could
  hold the LimitRange.

  Set the value, give the namespace a LimitRange with defaults, or drop the key from the quota. For
  Docker-in-Docker, drop `limits.cpu`: a CPU limit on the daemon throttles every container inside it.
examples:
  - fails: no memory limit under a cap on memory limits
    manifests: |
      apiVersion: v1
      kind: ResourceQuota
      metadata: {name: team}
      spec:
        hard:
          limits.memory: 16Gi
      ---
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        containers:
          - name: app  # here
  - passes: a LimitRange supplies it
    manifests: |
      apiVersion: v1
      kind: ResourceQuota
      metadata: {name: team}
      spec:
        hard:
          limits.memory: 16Gi
      ---
      apiVersion: v1
      kind: LimitRange
      metadata: {name: defaults}
      spec:
        limits:
          - type: Container
            default: {memory: 512Mi}
      ---
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        containers:
          - name: app
