id: unusable-quota
severity: warning
summary: A LimitRange and a quota together admit no pod or claim.
# Raised in linter/quota_lint/checks/unusable.py
check: unusable_quota
help: |
  If a LimitRange's minimum is above a cap, a small pod or claim is refused by the one and a large one by the other.
  If only its default is above the cap, every container that states no value of its own is refused. A `max` with no
  `default` serves as the default too. The rule needs no workload, so it also checks a repository that holds only
  quotas. A cap of 0 is taken as meant.

  Raise the cap, or lower the minimum or the default.
examples:
  - fails: the minimum is above the cap
    manifests: |
      apiVersion: v1
      kind: ResourceQuota
      metadata: {name: team}
      spec:
        hard:
          limits.memory: 512Mi  # here
      ---
      apiVersion: v1
      kind: LimitRange
      metadata: {name: bounds}
      spec:
        limits:
          - type: Container
            min: {memory: 600Mi}
  - passes: one pod with the defaults fits
    manifests: |
      apiVersion: v1
      kind: ResourceQuota
      metadata: {name: team}
      spec:
        hard:
          limits.memory: 1Gi
      ---
      apiVersion: v1
      kind: LimitRange
      metadata: {name: bounds}
      spec:
        limits:
          - type: Container
            min: {memory: 600Mi}
            default: {memory: 1Gi}
