id: not-analysed
severity: note
summary: Something that could change a verdict is out of reach.
# Raised in linter/quota_lint/checks/gaps.py
check: not_analysed
help: |
  A remote chart or base, a variable kept outside git, a plugin, or an unknown number of nodes leaves a namespace
  only partly checked. What is over a cap there is still over it, but "it fits" cannot be said.

  Each note names its cure, which is usually `quota-lint fetch` or a line of `.quota-lint.yaml`.
examples:
  - fails: a replica count that Flux fills in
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
        replicas: ${REPLICAS}  # here
        template:
          spec:
            containers: [{name: app}]
  - passes: the count is in the repository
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
        replicas: 4
        template:
          spec:
            containers: [{name: app}]
