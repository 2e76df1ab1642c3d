# Intune's custom detection script for the MSI: installed means exit 0 and something printed.
$least = [version] '0.1.0'

$program = Join-Path $env:ProgramW6432 'dsh-codex-setup\dsh-codex-setup.exe'
if (-not (Test-Path -LiteralPath $program)) { exit 1 }
$status = & $program status --machine --json | Out-String | ConvertFrom-Json
if ($LASTEXITCODE -ne 0 -or [version] ($status.version -replace '-.*') -lt $least) { exit 1 }
"dsh-codex-setup $($status.version)"
