#!/usr/bin/env bash
# Packs BINARY, unpacks the archive and the .deb outside the checkout, and asks each a question.
# Usage: checks/installed.sh BINARY
set -euo pipefail
away=$(mktemp -d)
trap 'rm -rf "$away"' EXIT
"$(dirname "$0")/../scripts/package.sh" "$1" "$away"
cd "$away"
mkdir archive
tar -xzf lazaret-*.tar.gz -C archive --strip-components=1
dpkg-deb --extract lazaret_*.deb deb

test -f deb/usr/lib/systemd/system/lazaret-backup.timer

for prefix in "$away/archive" "$away/deb/usr"; do
  cd "$prefix/share/doc/lazaret"
  answer=$(PATH=$prefix/bin:$PATH LAZARET_HOME=$prefix.home \
    lazaret ask "When does the lease end?" examples)
  echo "$answer"
  grep -q '31 March 2031' <<<"$answer"
  grep -q 'examples/lease.pdf' <<<"$answer"
  zgrep -q 'lease' "$prefix/share/man/man1/lazaret-ask.1.gz"
  bash -n "$prefix/share/bash-completion/completions/lazaret"
done
