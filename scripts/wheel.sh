# shellcheck shell=bash
# Sourced from the repository's root: fetches DSH 0.2, which DeepSeek publishes as a Python wheel.

dsh_requirements=$PWD/tests/hosts/0.2/requirements.txt

# unpack_dsh_wheel FOLDER [PIP OPTION]...: leaves DSH's executable and its ripgrep in FOLDER.
unpack_dsh_wheel() {
  local folder=$1
  shift
  if ! python3 -m pip --version >/dev/null 2>&1; then
    echo "error: fetching DSH 0.2 needs Python 3 with pip" >&2
    exit 1
  fi
  python3 -m pip download --quiet --no-deps --require-hashes --requirement "$dsh_requirements" \
    --dest "$folder/download" "$@"
  python3 -m zipfile --extract "$folder"/download/*.whl "$folder/download"
  mv "$folder"/download/deepseek_harness_runtime/runtime/* "$folder"
  chmod +x "$folder"/deepseek-harness-sdk-runtime-*
  rm -rf "$folder/download"
}
