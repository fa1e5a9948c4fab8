id: incomplete-coverage
severity: warning
summary: A namespace with a quota is checked only partly or is empty, or no quota was found.
enabled: false
# Raised in linter/quota_lint/checks/incomplete.py
check: incomplete_coverage
help: |
  A run passes when it finds nothing wrong in what it could read. A new remote chart, a pool with no maximum or a
  workload that moves away can make that less and less, and only the closing lines say so. With this rule on, it fails.

  `quota-lint coverage` gives each cause and its fix. Turn the rule on for some clusters or namespaces under
  `overrides`. With a baseline or `--since`, it fails only on a namespace that is no longer fully checked.
examples:
  - fails: a quota that meets nothing
    manifests: |
      apiVersion: v1
      kind: ResourceQuota  # here
      metadata: {name: team, namespace: shop}
      spec:
        hard: {pods: 10}
  - passes: a quota with a consumer, all of it known
    manifests: |
      apiVersion: v1
      kind: ResourceQuota
      metadata: {name: team, namespace: shop}
      spec:
        hard: {pods: 10}
      ---
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: shop}
      spec:
        containers: [{name: web, image: example/web}]
