name: rsacheck
description: Prove or refute the findings in a repository, and show what a pull request changed.
inputs:
  paths:
    description: Findings files or folders, one a line.
    default: findings/
  base:
    description: A git revision to compare with. It must have been fetched. Empty for none.
    default: ""
  accept:
    description: Findings whose change or deletion is deliberate, as FILE::NAME, one a line.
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
      uses: actions/setup-python@v7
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
        ACCEPT: ${{ inputs.accept }}
        STRICT: ${{ inputs.strict }}
      run: |
        paths=()
        while read -r path; do
          if [ -n "$path" ]; then paths+=("$path"); fi
        done <<< "${PATHS//$'\r'/}"
        comparison=(--format markdown)
        while read -r finding; do
          if [ -n "$finding" ]; then comparison+=("--accept=$finding"); fi
        done <<< "${ACCEPT//$'\r'/}"
        options=(--format github)
        if [ "$STRICT" != false ]; then options+=(--strict); fi
        status=0
        "$PYTHON" -P -m rsacheck verify "${options[@]}" -- "${paths[@]}" || status=$?
        if [ -n "$BASE" ]; then
          "$PYTHON" -P -m rsacheck diff "${comparison[@]}" -- "$BASE" "${paths[@]}" \
            | tee -a "$GITHUB_STEP_SUMMARY" || status=$?
        fi
        exit "$status"
