cask "dsh-codex-setup" do
  version "@VERSION@"
  sha256 "@SHA256@"

  url "@RELEASE_URL@/dsh-codex-setup-#{version}-macos.app.zip"
  name "Codex for DSH"
  desc "Installer of Codex for DeepSeek Harness"
  homepage "@RELEASE_URL@/"

  depends_on macos: ">= :big_sur"

  app "Codex for DSH.app"
  binary "#{appdir}/Codex for DSH.app/Contents/Helpers/dsh-codex-setup"
end
