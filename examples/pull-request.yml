# A GitHub workflow for a compiler's repository, which asks: did this pull request break anything?
#
# It builds LLVM's `opt` without and with the change, and fuzzes the second against the first. A
# program that fails in the same way with both is an old fault, and only the others fail the job.
#
# Copy it to .github/workflows/, adapt the build step, and set the repository variable
# OUTLIVE_REPOSITORY to the Git address of outlive. For Swift, build `sil-opt` and pass
# `--target swift`.
name: outlive

on:
  pull_request:

permissions:
  contents: read

concurrency:
  group: outlive-${{ github.ref }}
  cancel-in-progress: true

defaults:
  run:
    shell: bash

jobs:
  fuzz:
    runs-on: ubuntu-latest
    timeout-minutes: 360
    steps:
      # This is the pull request merged into its base, so the first parent differs by it alone.
      - uses: actions/checkout@v5
        with:
          path: source
          fetch-depth: 2
          persist-credentials: false
      # One build folder serves both, so the second build compiles only what has changed.
      - name: Build the base and the head
        run: |
          build() {
            git -C source checkout --quiet "$2"
            cmake -S source/llvm -B build -G Ninja -DCMAKE_BUILD_TYPE=Release \
              -DLLVM_ENABLE_ASSERTIONS=ON -DLLVM_TARGETS_TO_BUILD=X86
            cmake --build build --target opt
            install -D build/bin/opt "$1/bin/opt"
          }
          build base "$GITHUB_SHA^"
          build head "$GITHUB_SHA"
      - name: Install outlive
        env:
          REPOSITORY: ${{ vars.OUTLIVE_REPOSITORY }}
        run: cargo install --locked --git "$REPOSITORY" outlive
      - name: Fuzz the head against the base
        run: outlive fuzz --target llvm --tool head/bin/opt --against base/bin/opt --time 10m --out report
      - id: upload
        uses: actions/upload-artifact@v6
        if: ${{ !cancelled() && hashFiles('report/summary.md') != '' }}
        with:
          name: outlive-report
          path: report
          overwrite: true
      - name: Post the summary
        if: ${{ !cancelled() && steps.upload.outcome == 'success' }}
        env:
          URL: ${{ steps.upload.outputs.artifact-url }}
        run: |
          {
            printf '[Download the report](%s). The paths below are inside it.\n\n' "$URL"
            cat report/summary.md
          } >> "$GITHUB_STEP_SUMMARY"
