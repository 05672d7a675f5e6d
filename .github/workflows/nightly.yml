name: nightly

on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:

permissions:
  contents: read

concurrency: nightly

defaults:
  run:
    shell: bash

jobs:
  campaign:
    runs-on: ubuntu-latest
    # The compilers come from Debian, and their installer needs to chroot.
    container:
      image: rust:1-bookworm
      options: --privileged
    timeout-minutes: 120
    strategy:
      fail-fast: false
      matrix:
        target: [builtin, swift, llvm, spirv]
        shard: [1, 2, 3, 4]
    env:
      TARGET: ${{ matrix.target }}
      SHARD: ${{ matrix.shard }}
    steps:
      - uses: actions/checkout@v4
      - name: Install the compilers
        if: matrix.target != 'builtin'
        run: |
          tools/install-compilers /opt/compilers
          echo /opt/compilers/bin >> "$GITHUB_PATH"
      - run: cargo install --locked --path .
      # Status 1 is a fault, which the report job weighs against the previous night.
      - name: Fuzz
        run: |
          outlive fuzz --target "$TARGET" --seed "$GITHUB_RUN_ID" --shard "$SHARD/4" --time 60m \
            --known corpus/known --out shard || [ $? -eq 1 ]
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: shard-${{ matrix.target }}-${{ matrix.shard }}
          path: shard
          retention-days: 7

  list-fuzz-targets:
    runs-on: ubuntu-latest
    outputs:
      names: ${{ steps.list.outputs.names }}
    steps:
      - uses: actions/checkout@v4
      - id: list
        run: |
          names=$(basename -s .rs fuzz/fuzz_targets/*.rs | jq -Rnc '[inputs]')
          echo "names=$names" >> "$GITHUB_OUTPUT"

  cargo-fuzz:
    needs: list-fuzz-targets
    runs-on: ubuntu-latest
    container: rust:1-bookworm
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        name: ${{ fromJSON(needs.list-fuzz-targets.outputs.names) }}
    env:
      NAME: ${{ matrix.name }}
    steps:
      - uses: actions/checkout@v4
      # A cache is never replaced, so each night saves a new one and restores the latest.
      - uses: actions/cache@v4
        with:
          path: fuzz/corpus/${{ matrix.name }}
          key: corpus-${{ matrix.name }}-${{ github.run_id }}
          restore-keys: corpus-${{ matrix.name }}-
      - run: cargo install --locked cargo-fuzz
      - run: fuzz/run "$NAME" -- -max_total_time=1200 -timeout=20
      # With the options of fuzz/run, so that it is the same build.
      - run: cargo fuzz cmin -s none --no-trace-compares --codegen-units 16 "$NAME" -- -entropic=0
      - uses: actions/upload-artifact@v4
        if: failure()
        with:
          name: artifacts-${{ matrix.name }}
          path: fuzz/artifacts

  report:
    needs: campaign
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    container:
      image: rust:1-bookworm
      options: --privileged
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      # A fault of the previous night counts as fixed only once its case passes on the compiler.
      - name: Install the compilers
        run: |
          tools/install-compilers /opt/compilers
          echo /opt/compilers/bin >> "$GITHUB_PATH"
      - run: cargo install --locked --path .
      - uses: actions/download-artifact@v4
        with:
          pattern: shard-*
          path: shards
      - uses: actions/cache/restore@v4
        with:
          path: latest
          key: report-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: report-
      - name: Merge the shards
        run: |
          baseline=()
          if [ -d latest ]; then
            mv latest previous
            baseline=(--baseline previous)
          fi
          outlive report shards/* "${baseline[@]}" --native --out latest
      - name: Write the job summary
        if: ${{ !cancelled() && hashFiles('latest/summary.md') != '' }}
        run: cat latest/summary.md >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() && hashFiles('latest/summary.md') != '' }}
        with:
          name: report
          path: latest
      - uses: actions/cache/save@v4
        if: ${{ !cancelled() && hashFiles('latest/summary.md') != '' }}
        with:
          path: latest
          key: report-${{ github.run_id }}-${{ github.run_attempt }}
