PackageIdentifier: dsh-codex-setup.dsh-codex-setup
PackageVersion: @VERSION@
DefaultLocale: en-US
ManifestType: version
ManifestVersion: 1.10.0
