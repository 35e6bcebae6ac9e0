#!/usr/bin/env bash
# Makes a release archive and, where dpkg-deb is installed, a .deb.
# Usage: scripts/package.sh [BINARY [FOLDER]]
# With no BINARY it makes a release build. FOLDER is target/package unless given.
set -euo pipefail
umask 022
top=$(realpath "$(dirname "$0")/..")
target=${CARGO_TARGET_DIR:-$top/target}
if [ $# = 0 ]; then
  cargo build --release --locked --package lazaret --manifest-path "$top/Cargo.toml"
fi
binary=$(realpath "${1:-$target/release/lazaret}")
out=${2:-$target/package}
version=$("$binary" --version | cut -d' ' -f2)
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
mkdir -p "$out"

# One tree serves both: the archive is laid out as /usr is.
prefix=$stage/deb/usr
doc=$prefix/share/doc/lazaret
install -D --strip "$binary" "$prefix/bin/lazaret"
install -Dm644 -t "$prefix/lib/systemd/system" "$top"/packaging/*.{service,timer}
install -Dm644 "$top/packaging/lazaret.sysusers" "$prefix/lib/sysusers.d/lazaret.conf"
install -Dm644 -t "$doc" "$top"/*.md "$top"/LICENSE-*
cp -r "$top/docs" "$top/examples" "$doc"
export LAZARET_HOME=$stage/home
for pair in bash:bash-completion/completions/lazaret zsh:zsh/vendor-completions/_lazaret \
  fish:fish/vendor_completions.d/lazaret.fish; do
  "$binary" completions "${pair%%:*}" | install -Dm644 /dev/stdin "$prefix/share/${pair#*:}"
done
"$binary" man "$prefix/share/man/man1"
gzip -n "$prefix"/share/man/man1/*

name=lazaret-$version-$(uname -m)-linux
tar -czf "$out/$name.tar.gz" -C "$stage/deb" --owner=0 --group=0 --sort=name \
  --transform "s,^usr,$name," usr
echo "$out/$name.tar.gz"

command -v dpkg-deb >/dev/null || exit 0
architecture=$(dpkg --print-architecture)
glibc=$(objdump -p "$binary" | grep -oP 'GLIBC_\K[\d.]+' | sort -V | tail -1)
install -D -t "$stage/deb/DEBIAN" "$top/packaging/postinst" "$top/packaging/prerm"
cat >"$stage/deb/DEBIAN/control" <<CONTROL
Package: lazaret
Version: $version
Architecture: $architecture
Maintainer: The Lazaret contributors
Installed-Size: $(du -sk "$prefix" | cut -f1)
Depends: ca-certificates, libc6 (>= $glibc), libgcc-s1
Recommends: tesseract-ocr
Section: text
Priority: optional
Description: research assistant for documents that you don't trust
 Answers questions over files, spreadsheets and the web, with exact quotes
 and computed figures.
CONTROL
deb=$out/lazaret_${version}_$architecture.deb
dpkg-deb --build --root-owner-group -Zgzip -z6 "$stage/deb" "$deb" >/dev/null
echo "$deb"
