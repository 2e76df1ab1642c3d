# shellcheck shell=bash
# Sourced from the repository's root: puts a Node that can run DSH first on PATH.

node_is_recent() {
  node -e 'process.exit(parseInt(process.versions.node) >= 24 ? 0 : 1)' 2>/dev/null
}

node_is_recent || PATH=$PWD/.cache/node/bin:$PATH
if ! node_is_recent; then
  if ! command -v micromamba >/dev/null; then
    echo "error: this needs Node 24 or later on PATH, or micromamba to fetch it" >&2
    exit 1
  fi
  echo "Fetching Node" >&2
  rm -rf .cache/node
  micromamba create --quiet --yes --prefix "$PWD/.cache/node" --channel conda-forge 'nodejs>=24,<25'
  hash -r
fi
