# Runs steps, and ends the script with their totals however it exits.
# A step that writes a line of counts to CUDA_TEST_COUNTS adds those; any other counts as one test.
# Later lines of that file name failures, which the summary repeats, since a long log may be cut.
set +e
passed=0 failed=0 skipped=0 summary=""
export CUDA_TEST_COUNTS
CUDA_TEST_COUNTS=$(mktemp)

step() {
  local start=$SECONDS status=0 verdict=ok good=0 bad=0 left=0
  printf '\n== %s\n' "$*"
  : >"$CUDA_TEST_COUNTS"
  timeout --kill-after=30 "${STEP_SECONDS:-1500}" bash ".ci/steps/$1" "${@:2}" </dev/null &
  running=$!
  wait "$running" || status=$?
  running=""
  if [[ -s $CUDA_TEST_COUNTS ]]; then
    read -r good _ bad _ left _ <"$CUDA_TEST_COUNTS"
  elif ((status == 0)); then
    good=1
  fi
  ((status == 0 || bad > 0)) || bad=1
  ((bad == 0)) || verdict=FAILED
  ((status != 124)) || verdict="TIMED OUT"
  passed=$((passed + good)) failed=$((failed + bad)) skipped=$((skipped + left))
  summary+=$(printf '\n%-24s %5d s  %s' "$*" $((SECONDS - start)) "$verdict")
  summary+=$(awk 'NR > 1 && NR <= 6 { printf "\n    %s", $0 }' "$CUDA_TEST_COUNTS")
  ((bad == 0))
}

finish() {
  local status=$?
  [[ -z ${running:-} ]] || kill "$running"
  ((status == 0 || failed > 0)) || failed=1
  rm -f "$CUDA_TEST_COUNTS"
  printf '%s\n\n%d passed, %d failed, %d skipped\n' "$summary" "$passed" "$failed" "$skipped"
  exit $((failed > 0))
}
trap finish EXIT
trap 'exit 1' INT TERM
