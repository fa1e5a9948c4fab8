id: unused-suppression
severity: note
summary: A suppression matches nothing, or gives no reason.
# Raised in linter/quota_lint/checks/suppressions.py
check: suppressions
help: |
  A suppression that has outlived its finding will hide the next one. One with no reason, or for a rule that does
  not exist, is not honoured.

  Remove or correct it.
examples:
  - fails: the finding has gone
    manifests: |
      apiVersion: v1
      kind: ResourceQuota
      metadata: {name: team}
      spec:
        hard:
          # quota-lint: ignore[quota-exceeded] a larger quota is on its way
          pods: 20
      ---
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web}
      spec:
        replicas: 12
        template:
          spec:
            containers: [{name: app}]
  - passes: the finding is still there
    manifests: |
      apiVersion: v1
      kind: ResourceQuota
      metadata: {name: team}
      spec:
        hard:
          # quota-lint: ignore[quota-exceeded] a larger quota is on its way
          pods: 10
      ---
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web}
      spec:
        replicas: 12
        template:
          spec:
            containers: [{name: app}]
