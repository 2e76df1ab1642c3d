# shellcheck shell=bash
# Sourced from the repository's root: puts a Node that can run DSH first on PATH.

node_is_recent() {
  node -e 'const [major, minor] = process.versions.node.split(".").map(Number)
    process.exit(major * 1000 + minor >= 22019 ? 0 : 1)' 2>/dev/null
}

node_is_recent || PATH=$PWD/.cache/node/bin:$PATH
if ! node_is_recent; then
  if ! command -v micromamba >/dev/null; then
    echo "error: this needs Node 22.19 or later on PATH, or micromamba to fetch it" >&2
    exit 1
  fi
  echo "Fetching Node" >&2
  micromamba create --quiet --yes --prefix "$PWD/.cache/node" --channel conda-forge 'nodejs>=22.19,<23'
  hash -r
fi
