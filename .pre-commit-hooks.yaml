# pre-commit passes no deleted file, so each hook always runs and asks git for those.
- id: skilter-lint
  name: skilter lint
  description: Lint the Agent Skills that a commit touches.
  entry: skilter lint --pre-commit
  language: python
  always_run: true
  require_serial: true
  types: []
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: 3.2.0

- id: skilter-fix
  name: skilter lint --fix
  description: Lint the Agent Skills that a commit touches, and apply the safe fixes.
  entry: skilter lint --pre-commit --fix
  language: python
  always_run: true
  require_serial: true
  types: []
  stages: [pre-commit, manual]
  minimum_pre_commit_version: 3.2.0

- id: skilter-verify
  name: skilter verify
  description: Check synced skills against skilter.lock, and snapshots against their manifests.
  entry: skilter verify --allow-empty
  language: python
  always_run: true
  pass_filenames: false
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: 3.2.0
