name: skilter
description: Lint Agent Skills, with annotations and an optional SARIF report.

inputs:
  sources:
    description: The folders to lint, one a line.
    default: .
  since:
    description: Lint only the skills changed since this git revision. Needs a checkout with its history.
  targets:
    description: The agents and hosts in which the skills must work, with commas between.
  strict:
    description: Whether warnings fail too.
    default: "false"
  baseline:
    description: A file of accepted findings.
  sarif:
    description: Also write a SARIF report to this file.
  install:
    description: Whether to build skilter from this action's source. With `false` it must be on PATH.
    default: "true"

# Inputs reach the scripts only through the environment, so that none is ever read as shell.
runs:
  using: composite
  steps:
    - if: inputs.install == 'true'
      id: source
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        hash=$(find Cargo.toml Cargo.lock src -type f | sort | git hash-object --stdin-paths | git hash-object --stdin)
        echo "hash=$hash" >>"$GITHUB_OUTPUT"
        echo "$RUNNER_TEMP/skilter/bin" >>"$GITHUB_PATH"

    - if: inputs.install == 'true'
      id: cache
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/skilter
        key: skilter-${{ runner.os }}-${{ runner.arch }}-${{ steps.source.outputs.hash }}

    - if: inputs.install == 'true' && steps.cache.outputs.cache-hit != 'true'
      id: build
      shell: bash
      run: |
        # From here, the linted project's own toolchain file and Cargo settings do not apply.
        cd "$GITHUB_ACTION_PATH"
        cargo install --locked --path . --root "$RUNNER_TEMP/skilter"

    # Saved now, because a cache that waits for the job's end is lost whenever the lint fails.
    - if: steps.build.outcome == 'success'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/skilter
        key: ${{ steps.cache.outputs.cache-primary-key }}

    - id: lint
      shell: bash
      env:
        INPUT_SOURCES: ${{ inputs.sources }}
        INPUT_SINCE: ${{ inputs.since }}
        INPUT_TARGETS: ${{ inputs.targets }}
        INPUT_STRICT: ${{ inputs.strict }}
        INPUT_BASELINE: ${{ inputs.baseline }}
        INPUT_SARIF: ${{ inputs.sarif }}
      run: |
        args=()
        if [[ -n $INPUT_SINCE ]]; then args+=("--since=$INPUT_SINCE"); fi
        if [[ -n $INPUT_TARGETS ]]; then args+=("--target=${INPUT_TARGETS// /}"); fi
        if [[ $INPUT_STRICT == true ]]; then args+=(--strict); fi
        if [[ -n $INPUT_BASELINE ]]; then args+=("--baseline=$INPUT_BASELINE"); fi
        args+=(--)
        while read -r source; do
          if [[ -n $source ]]; then args+=("$source"); fi
        done <<<"$INPUT_SOURCES"

        if [[ -n $INPUT_SARIF ]]; then
          mkdir -p -- "$(dirname -- "$INPUT_SARIF")"
          # Exit 1 means findings, which the next run shows and fails on.
          skilter lint --quiet --format sarif "${args[@]}" >"$INPUT_SARIF" || [[ $? == 1 ]]
        fi
        skilter lint --format github "${args[@]}"
