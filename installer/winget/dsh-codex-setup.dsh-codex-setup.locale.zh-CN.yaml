PackageIdentifier: dsh-codex-setup.dsh-codex-setup
PackageVersion: @VERSION@
PackageLocale: zh-CN
ShortDescription: 在 DeepSeek Harness 中使用 Codex
InstallationNotes: 运行 dsh-codex-setup，即可将 Codex 添加到 DeepSeek Harness。
ManifestType: locale
ManifestVersion: 1.10.0
