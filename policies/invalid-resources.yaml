id: invalid-resources
severity: error
summary: The API server calls a pod's resources invalid.
# Raised in linter/quota_lint/quotas/kubernetes/admission.py
# Raised in linter/quota_lint/workloads/shapes.py
check: verdicts
help: |
  A request may not be above its limit, and a LimitRange's default limit is applied even where it is below the
  request. GPUs and other vendor resources come in whole units. They and hugepages need a limit equal to the
  request. Pod-level values must cover the containers' own, and a claim must request some storage.

  Most often the cure is to state the limit beside the request.
examples:
  - fails: a request above the default limit
    manifests: |
      apiVersion: v1
      kind: LimitRange
      metadata: {name: defaults}
      spec:
        limits:
          - type: Container
            default: {cpu: 1}
      ---
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        containers:
          - name: app
            resources:
              requests: {cpu: 2}  # here
  - passes: the limit is stated too
    manifests: |
      apiVersion: v1
      kind: LimitRange
      metadata: {name: defaults}
      spec:
        limits:
          - type: Container
            default: {cpu: 1}
      ---
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        containers:
          - name: app
            resources:
              requests: {cpu: 2}
              limits: {cpu: 2}
