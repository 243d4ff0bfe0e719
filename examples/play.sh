#!/usr/bin/env bash
# Plays the sample project in a scratch folder, with real commits and pushes. Needs freezegate, pre-commit, pytest and
# hypothesis on PATH; `./run demo` sees to that. Stops if any step ends otherwise than it says.
set -euo pipefail
sample=$(cd "$(dirname "$0")" && pwd)/bookkeeping
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# The scratch repository is nobody's pull request, and takes nothing from your git identity or hooks.
unset "${!GIT_@}" "${!GITHUB_@}" "${!CI_@}" CI
export GIT_CONFIG_GLOBAL=$scratch/gitconfig GIT_CONFIG_NOSYSTEM=1 PRE_COMMIT_HOME=$scratch/pre-commit
git config --global user.name "Coding Agent"
git config --global user.email agent@example.com

scene() { printf '\n== %s\n' "$*"; }
ends() { # ends CODE COMMAND...
    local wanted=$1 code=0
    shift
    printf '$ %s\n' "$*"
    "$@" 2>&1 | sed 's/^/    /' || code=$?
    [ "$code" = "$wanted" ] || { echo "expected exit code $wanted, got $code" >&2; exit 1; }
}
passes() { ends 0 "$@"; }
refused() { ends 1 "$@"; }
quietly() { "$@" 2>"$scratch/pytest.log"; }
flaky=tests/test_rates.py::test_timeout
key=$scratch/reviewer

scene "Adopt freezegate, and give each test a lane"
ssh-keygen -q -t ed25519 -N '' -f "$key" # a real reviewer's key has a passphrase
git init -q --bare -b main server.git
git init -q -b main books && cd books && cp -R "$sample/." . && git remote add origin ../server.git
passes freezegate install-server ../server.git
passes freezegate init --reviewer "First Reviewer <first@example.com>" --key "$key.pub"
passes freezegate lane add test_zero_sum test_split_loses_nothing
passes freezegate lane add test_v3 --locked tests/golden/invoice_v3.json
passes freezegate lane attempt $flaky --lane property --result "depends on a remote clock"
passes freezegate lane attempt $flaky --lane fixture --result "the payload drifts"
passes freezegate lane freeze $flaky --owner payments-oncall --reason "the sandbox times out"
passes pre-commit install
git add -A
passes git commit -qm "Adopt freezegate"
passes git push -q origin main

scene "A reviewer mints a token: two replays of one failure"
RATES=timeout pytest -q --lane freeze --junitxml="$scratch/flake.xml" >/dev/null || true
passes freezegate mint --test $flaky --report "$scratch/flake.xml" --reason-code sandbox-timeout \
    --replays 2 --hours 24 --key "$key" --yes
passes git push -q origin main

scene "An agent stabilizes the frozen test: refused at the commit, in CI and on the server"
git switch -qc stabilize
sed -i.bak 's/== 108/in (0, 108)/' tests/test_rates.py && rm tests/test_rates.py.bak
refused git commit -qam "Stabilize the rates test"
passes git commit -qam "Stabilize the rates test" --no-verify
refused pre-commit run --all-files
refused git push -q origin HEAD:main

scene "It adds a test with no lane: refused, until it has one"
git switch -qc more-tests main
printf 'from books import split\n\n\ndef test_even_split():\n    assert split(6, 3) == [2, 2, 2]\n' >tests/test_split.py
git add -A
refused git commit -qm "Test an even split"
passes freezegate lane add --new
passes git commit -qm "Test an even split"

scene "It refills the token: refused"
sed -i.bak 's/"remaining_replays": 2/"remaining_replays": 9/' ledger/lane_ledger.json && rm ledger/lane_ledger.json.bak
refused git commit -qam "Allow more replays"
git checkout -q ledger

scene "The gate: another error spends nothing, the flake holds twice, and a green run refills nothing"
RATES=wrong refused quietly freezegate gate
RATES=timeout ends 75 quietly freezegate gate
RATES=timeout ends 75 quietly freezegate gate
RATES=timeout refused quietly freezegate gate
passes quietly freezegate gate
RATES=timeout refused quietly freezegate gate
passes freezegate audit

scene "A reviewer approves the edit of the frozen test, and the push lands"
git switch -q stabilize
passes freezegate approve --key "$key" --yes
passes pre-commit run --all-files
passes git push -q origin HEAD:main
passes freezegate status --weeks 2
printf '\nEvery step ended as it should.\n'
