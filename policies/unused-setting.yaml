id: unused-setting
severity: note
summary: Part of the config or of a policy can match nothing.
# Raised in linter/quota_lint/checks/settings.py
check: settings
help: |
  A setting that matches nothing is not in force, though it reads as if it were. This finds a path, cluster or
  namespace in `overrides` that matches nothing, an entry of `charts` that matches no release, parameters for a
  rule that is off, a config in a subfolder that the run does not read, and a cluster, namespace, kind or label that
  a policy or a parameter names and the repository lacks.

  Correct or remove it. A run on part of the repository reports a missing name only if it is a typo for another.
examples:
  - fails: parameters for a rule that is off
    config:
      parameters: {thin-headroom: {share: 0.8}}
    manifests: |
      apiVersion: v1
      kind: ResourceQuota
      metadata: {name: team}
      spec:
        hard: {pods: 20}
  - passes: the rule is on
    config:
      rules: {thin-headroom: on}
      parameters: {thin-headroom: {share: 0.8}}
    manifests: |
      apiVersion: v1
      kind: ResourceQuota
      metadata: {name: team}
      spec:
        hard: {pods: 20}
