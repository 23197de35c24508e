name: Tools
description: Node, and micromamba for the toolchains that .ci/run fetches
runs:
  using: composite
  steps:
    - uses: actions/setup-node@v4
      with:
        node-version: 20
    - uses: mamba-org/setup-micromamba@v2
      with:
        micromamba-binary-path: ${{ runner.temp }}/micromamba/micromamba
        init-shell: none
    - shell: bash
      run: echo "$RUNNER_TEMP/micromamba" >>"$GITHUB_PATH"
