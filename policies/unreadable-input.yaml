id: unreadable-input
severity: error
summary: A deployed manifest, overlay or chart is broken.
# Raised in linter/quota_lint/checks/gaps.py
check: unreadable_input
help: |
  What cannot be parsed or built cannot be deployed, and cannot be checked. It is an error where it holds a quota or
  may land in a namespace that has one. All other broken input is listed in one note.

  Repair the line shown. If the file is a template for another tool, list it under `exclude` in `.quota-lint.yaml`.
examples:
  - fails: a replica count in words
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
        replicas: two  # here
        template:
          spec:
            containers: [{name: app}]
  - passes: a replica count in digits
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
        replicas: 2
        template:
          spec:
            containers: [{name: app}]
