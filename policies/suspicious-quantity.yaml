id: suspicious-quantity
severity: warning
summary: A quantity is valid, but surely not what was meant.
# Raised in linter/quota_lint/workloads/amounts.py
# Raised in linter/quota_lint/workloads/kairon/amounts.py
check: verdicts
help: |
  `400m` of memory is 0.4 bytes, `memory: 512` is 512 bytes, `cpu: 500Mi` is half a billion CPUs, and a container's
  `cpu: 500` is 500 of them. The API server accepts them all.

  Write the unit: `400Mi`, `512Mi`, `500m`.
examples:
  - fails: 0.4 bytes of memory
    manifests: |
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        containers:
          - name: app
            resources:
              requests: {memory: 400m}  # here
  - passes: 400 mebibytes
    manifests: |
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        containers:
          - name: app
            resources:
              requests: {memory: 400Mi}
