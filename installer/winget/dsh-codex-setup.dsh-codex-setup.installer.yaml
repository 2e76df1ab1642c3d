PackageIdentifier: dsh-codex-setup.dsh-codex-setup
PackageVersion: @VERSION@
InstallerType: portable
Commands:
  - dsh-codex-setup
Installers:
  - Architecture: x64
    InstallerUrl: @RELEASE_URL@/dsh-codex-setup-@VERSION@-win32-x64.exe
    InstallerSha256: @SHA256@
ManifestType: installer
ManifestVersion: 1.10.0
