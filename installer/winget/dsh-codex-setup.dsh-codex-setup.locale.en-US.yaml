PackageIdentifier: dsh-codex-setup.dsh-codex-setup
PackageVersion: @VERSION@
PackageLocale: en-US
Publisher: dsh-codex-setup
PackageName: Codex for DSH
Moniker: dsh-codex-setup
License: MIT
ShortDescription: Use Codex inside DeepSeek Harness
InstallationNotes: Run dsh-codex-setup to add Codex to DeepSeek Harness.
ManifestType: defaultLocale
ManifestVersion: 1.10.0
