name: rsacheck
description: Prove or refute the findings in a repository, and show what a pull request changed.
inputs:
  paths:
    description: Findings files or folders, one a line.
    default: findings/
  base:
    description: A git revision to compare with. It must have been fetched. Empty for none.
    default: ""
  strict:
    description: Whether a skipped finding fails the job.
    default: "false"
  extras:
    description: Extras to install, such as lm.
    default: ""
  python-version:
    description: The Python to run rsacheck with.
    default: "3.12"
runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v5
      with:
        python-version: ${{ inputs.python-version }}
        update-environment: false
    # Inputs reach the scripts as variables, so that their text is never run.
    - name: Install rsacheck
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        EXTRAS: ${{ inputs.extras }}
      run: |
        "$PYTHON" -m pip install --quiet "$GITHUB_ACTION_PATH${EXTRAS:+[$EXTRAS]}"
    - name: Check the findings
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        PATHS: ${{ inputs.paths }}
        BASE: ${{ inputs.base }}
        STRICT: ${{ inputs.strict }}
      run: |
        paths=()
        while IFS= read -r path; do
          if [ -n "$path" ]; then paths+=("$path"); fi
        done <<< "$PATHS"
        options=(--format github)
        if [ "$STRICT" != false ]; then options+=(--strict); fi
        status=0
        "$PYTHON" -P -m rsacheck verify "${options[@]}" -- "${paths[@]}" || status=$?
        if [ -n "$BASE" ]; then
          "$PYTHON" -P -m rsacheck diff --format markdown -- "$BASE" "${paths[@]}" \
            | tee -a "$GITHUB_STEP_SUMMARY" || status=$?
        fi
        exit "$status"
