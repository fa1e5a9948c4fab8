id: limit-range-violation
severity: error
summary: A LimitRange refuses a pod or a claim.
# Raised in linter/quota_lint/quotas/kubernetes/admission.py
check: verdicts
help: |
  A LimitRange's `min`, `max` and `maxLimitRequestRatio` bind every container, pod or claim in its namespace, after
  defaults. `min` needs a request and `max` needs a limit, and each bounds both.

  Bring the value within the bound, or move the bound.
examples:
  - fails: a limit above the maximum
    manifests: |
      apiVersion: v1
      kind: LimitRange
      metadata: {name: bounds}
      spec:
        limits:
          - type: Container
            max: {memory: 2Gi}
      ---
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        containers:
          - name: app
            resources:
              requests: {memory: 1Gi}
              limits: {memory: 4Gi}  # here
  - passes: a limit at the maximum
    manifests: |
      apiVersion: v1
      kind: LimitRange
      metadata: {name: bounds}
      spec:
        limits:
          - type: Container
            max: {memory: 2Gi}
      ---
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        containers:
          - name: app
            resources:
              limits: {memory: 2Gi}
