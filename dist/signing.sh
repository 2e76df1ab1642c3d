# shellcheck shell=bash
# Sourced by dist/release: keys from the environment, or throwaway ones, and what is signed with them.

make_test_keys() {
  if [ -z "${DSH_CODEX_UPDATE_PRIVATE_KEY:-}" ]; then
    dist/manifest keygen --test "$scratch/update.pem" >/dev/null
    DSH_CODEX_UPDATE_PRIVATE_KEY=$(cat "$scratch/update.pem")
  fi
  export DSH_CODEX_UPDATE_PRIVATE_KEY
  DSH_CODEX_UPDATE_KEYS=$(dist/manifest public)
  [[ $DSH_CODEX_UPDATE_KEYS == test:* ]] ||
    fail 'a test build must not be signed with a real update key' 'unset DSH_CODEX_UPDATE_PRIVATE_KEY'
  export DSH_CODEX_UPDATE_KEYS DSH_CODEX_RELEASE_URL=${DSH_CODEX_RELEASE_URL:-https://releases.invalid}

  openssl req -x509 -newkey rsa:2048 -nodes -days 30 -subj '/CN=dsh-codex-setup TEST BUILD' \
    -addext extendedKeyUsage=codeSigning -keyout "$scratch/test.key" -out "$scratch/test.crt" 2>/dev/null
  WINDOWS_KEY=$(cat "$scratch/test.key") WINDOWS_CERTIFICATE=$(cat "$scratch/test.crt")
  unset WINDOWS_KEY_PASSWORD WINDOWS_TIMESTAMP_URL WINDOWS_PKCS11_MODULE
  printf '%s\n' 'A test build, signed with throwaway keys. Do not publish it.' \
    "$DSH_CODEX_UPDATE_KEYS" "$WINDOWS_CERTIFICATE" >"$out/$test_marker"
}

# sign_for_windows IN OUT
sign_for_windows() {
  local options=(-h sha256 -n 'Codex for DSH' -certs "$scratch/windows.crt")
  echo "$WINDOWS_CERTIFICATE" >"$scratch/windows.crt"
  if [[ $WINDOWS_KEY == pkcs11:* ]]; then
    require WINDOWS_PKCS11_MODULE
    options+=(-pkcs11module "$WINDOWS_PKCS11_MODULE" -key "$WINDOWS_KEY")
  else
    echo "$WINDOWS_KEY" >"$scratch/windows.key"
    options+=(-key "$scratch/windows.key")
  fi
  if [ -n "${WINDOWS_KEY_PASSWORD:-}" ]; then
    printf %s "$WINDOWS_KEY_PASSWORD" >"$scratch/windows.password"
    options+=(-readpass "$scratch/windows.password")
  fi
  [ -z "${WINDOWS_TIMESTAMP_URL:-}" ] || options+=(-ts "$WINDOWS_TIMESTAMP_URL")
  rm -f "$2"
  osslsigncode sign "${options[@]}" -in "$1" -out "$2" >&2
}

# Imports both Developer ID identities into a keychain that goes when the script ends.
open_keychain() {
  local password line others=()
  keychain=$scratch/signing.keychain-db
  password=$(openssl rand -hex 16)
  while read -r line; do others+=("${line//\"/}"); done < <(security list-keychains -d user)
  security create-keychain -p "$password" "$keychain"
  trap 'security delete-keychain "$keychain"; rm -rf "$scratch"' EXIT
  security set-keychain-settings "$keychain"
  security unlock-keychain -p "$password" "$keychain"
  security list-keychains -d user -s "$keychain" ${others[@]+"${others[@]}"}
  echo "$MACOS_CERTIFICATES" | base64 --decode >"$scratch/identities.p12"
  security import "$scratch/identities.p12" -k "$keychain" -P "$MACOS_CERTIFICATES_PASSWORD" \
    -T /usr/bin/codesign -T /usr/bin/productsign
  security set-key-partition-list -S apple-tool:,apple: -s -k "$password" "$keychain" >/dev/null
}

# sign_for_macos FILE IDENTIFIER. Away from a Mac, the linker's ad hoc signature has to do.
sign_for_macos() {
  on_mac || return 0
  local signer=(--sign -)
  $test_keys || signer=(--sign 'Developer ID Application' --keychain "$keychain" --timestamp)
  codesign --force --options runtime --identifier "$2" "${signer[@]}" "$1"
}

# notarise UPLOAD [FILE_TO_STAPLE]
notarise() {
  echo "$APPLE_API_KEY" >"$scratch/notary.p8"
  xcrun notarytool submit "$1" --wait --timeout 1h --key "$scratch/notary.p8" \
    --key-id "$APPLE_API_KEY_ID" --issuer "$APPLE_API_ISSUER" | tee "$scratch/notary.log" >&2
  grep -q 'status: Accepted' "$scratch/notary.log" ||
    fail "Apple did not accept \`$1\`" 'read its reasons with "xcrun notarytool log ID"'
  [ -z "${2:-}" ] || xcrun stapler staple "$2"
}
