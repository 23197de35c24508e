# Runs steps, and ends the script with their totals however it exits.
# A step that writes a line of counts to CUDA_TEST_COUNTS adds those; any other counts as one test.
# Later lines of that file name failures, which the summary repeats, since a long log may be cut.
set +e
passed=0 failed=0 skipped=0 summary=""
scratch=$(mktemp -d)
declare -A running=() started_at=()

# Runs the named steps, STEPS_AT_ONCE at a time, so that one uses the cores while another waits.
steps() {
  local name at_once=${STEPS_AT_ONCE:-2}
  (($# > 1)) || at_once=1
  for name; do
    start_step "$name" "$at_once"
    while ((${#running[@]} >= at_once)); do collect_steps; done
  done
  while ((${#running[@]} > 0)); do collect_steps; done
  ((failed == 0))
}

# A step that runs beside others prints into a log, which is shown when it ends.
start_step() {
  local name=$1 at_once=$2 words
  read -ra words <<<"$name"
  printf '\n== %s\n' "$name"
  (
    ((at_once == 1)) || exec >"$scratch/$name.log" 2>&1
    export CUDA_TEST_COUNTS=$scratch/$name.counts
    : >"$CUDA_TEST_COUNTS"
    exec timeout --kill-after=30 "${STEP_SECONDS:-1500}" bash ".ci/steps/${words[0]}" "${words[@]:1}" </dev/null
  ) &
  running[$!]=$name started_at[$!]=$SECONDS
}

# It polls, since `wait -n` can miss a job that ended before the call.
collect_steps() {
  local pid
  sleep 0.2
  for pid in "${!running[@]}"; do
    kill -0 "$pid" 2>/dev/null && continue
    wait "$pid"
    record_step "$?" "${running[$pid]}" $((SECONDS - started_at[$pid]))
    unset "running[$pid]"
  done
}

print_log() {
  [[ -f $scratch/$1.log ]] || return
  printf '\n== Output of %s\n' "$1"
  cat "$scratch/$1.log"
}

record_step() {
  local status=$1 name=$2 seconds=$3 counts=$scratch/$2.counts verdict=ok good=0 bad=0 left=0
  print_log "$name"
  if [[ -s $counts ]]; then
    read -r good _ bad _ left _ <"$counts"
  elif ((status == 0)); then
    good=1
  fi
  ((status == 0 || bad > 0)) || bad=1
  ((bad == 0)) || verdict=FAILED
  ((status != 124)) || verdict="TIMED OUT"
  passed=$((passed + good)) failed=$((failed + bad)) skipped=$((skipped + left))
  summary+=$(printf '\n%-24s %5d s  %s' "$name" "$seconds" "$verdict")
  summary+=$(awk 'NR > 1 && NR <= 6 { printf "\n    %s", $0 }' "$counts")
}

finish() {
  local status=$? pid
  for pid in "${!running[@]}"; do
    kill "$pid"
    print_log "${running[$pid]}"
  done
  ((status == 0 || failed > 0)) || failed=1
  rm -rf "$scratch"
  printf '%s\n%-24s %5d s\n\n' "$summary" "in all" "$SECONDS"
  printf '%d passed, %d failed, %d skipped\n' "$passed" "$failed" "$skipped"
  exit $((failed > 0))
}
trap finish EXIT
trap 'exit 1' INT TERM
