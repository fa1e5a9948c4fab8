id: overhead-mismatch
severity: error
summary: A pod declares an overhead that its RuntimeClass does not have.
# Raised in linter/quota_lint/quotas/kubernetes/admission.py
check: verdicts
help: |
  The API server copies a RuntimeClass's overhead into each pod. A pod that declares `overhead` itself is refused
  unless it equals the class's in every key and value.

  Remove `overhead` from the pod.
examples:
  - fails: an overhead that differs from the class's
    manifests: |
      apiVersion: node.k8s.io/v1
      kind: RuntimeClass
      metadata: {name: kata}
      handler: kata
      overhead:
        podFixed: {cpu: 250m}
      ---
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        runtimeClassName: kata
        overhead: {cpu: 100m}  # here
        containers:
          - name: app
  - passes: the class supplies it
    manifests: |
      apiVersion: node.k8s.io/v1
      kind: RuntimeClass
      metadata: {name: kata}
      handler: kata
      overhead:
        podFixed: {cpu: 250m}
      ---
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        runtimeClassName: kata
        containers:
          - name: app
