# Downloads dsh-codex-setup, checks it and runs it with the arguments given. The release writes
# its hashes into this script, so a mirror named in DSH_CODEX_RELEASE_URL need not be trusted.

function Install-DshCodexSetup([string[]] $Arguments) {
    $ErrorActionPreference = 'Stop'
    # Windows PowerShell downloads many times slower while it draws a progress bar.
    $ProgressPreference = 'SilentlyContinue'
    $name = 'dsh-codex-setup-@VERSION@-win32-x64.exe'
    $base = if ($env:DSH_CODEX_RELEASE_URL) { $env:DSH_CODEX_RELEASE_URL } else { '@RELEASE_URL@' }
    $checksums = '@CHECKSUMS@'

    function Write-Failure([int] $Code, [string] $Cause, [string] $Hint) {
        [Console]::Error.WriteLine("error: $Cause`nhint: $Hint")
        $global:LASTEXITCODE = $Code
    }

    $scratch = Join-Path ([IO.Path]::GetTempPath()) ([IO.Path]::GetRandomFileName())
    $program = Join-Path $scratch 'dsh-codex-setup.exe'
    [void] [IO.Directory]::CreateDirectory($scratch)
    try {
        [Console]::Error.WriteLine('Downloading dsh-codex-setup @VERSION@')
        $request = @{ Uri = "$($base.TrimEnd('/'))/$name"; UseBasicParsing = $true; TimeoutSec = 600 }
        try {
            [IO.File]::WriteAllBytes($program, (Invoke-WebRequest @request).RawContentStream.ToArray())
        } catch {
            Write-Failure 4 "could not download ${name}: $($_.Exception.Message)" `
                'check the proxy, or name a mirror in DSH_CODEX_RELEASE_URL'
            return
        }
        $hash = (Get-FileHash -Algorithm SHA256 -LiteralPath $program).Hash
        if (($checksums -split '\r?\n') -notcontains "$hash  $name") {
            Write-Failure 5 "$name does not match its SHA-256" 'nothing was run; try again or use another mirror'
            return
        }
        # Progress goes to standard error, which `Stop` would take for a failure when redirected.
        $ErrorActionPreference = 'Continue'
        if ($Arguments) { & $program @Arguments } else { & $program install }
    } finally {
        Remove-Item -Recurse -Force -LiteralPath $scratch -ErrorAction SilentlyContinue
    }
}

Install-DshCodexSetup $args
# Under `irm | iex` there is no script file, and `exit` would close the user's window.
if ($PSCommandPath) { exit $LASTEXITCODE }
