id: ambiguous-limit-range
severity: warning
summary: Two LimitRanges give different defaults.
# Raised in linter/quota_lint/quotas/kubernetes/limit_ranges.py
check: verdicts
help: |
  Where two LimitRanges of one namespace default the same value differently, the API server picks one at random for
  each pod. Sizes are computed with the first by name.

  Keep the defaults in one LimitRange.
examples:
  - fails: two defaults for one value
    manifests: |
      apiVersion: v1
      kind: LimitRange
      metadata: {name: small}
      spec:
        limits:
          - type: Container
            default: {cpu: 500m}
      ---
      apiVersion: v1
      kind: LimitRange
      metadata: {name: large}
      spec:
        limits:
          - type: Container
            default: {cpu: 2}
  - passes: each defaults another resource
    manifests: |
      apiVersion: v1
      kind: LimitRange
      metadata: {name: cpu}
      spec:
        limits:
          - type: Container
            default: {cpu: 500m}
      ---
      apiVersion: v1
      kind: LimitRange
      metadata: {name: memory}
      spec:
        limits:
          - type: Container
            default: {memory: 1Gi}
