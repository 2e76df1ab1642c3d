# What the commands print.

list-separator = { ", " }
step-wait = Waiting for another run to finish
two-lines =
    { $first }
    { $second }
step-fetch = Fetching Codex { $version }
step-check-codex = Checking Codex
step-add = Adding the plugin to profile `{ $profile }`
bundle-unlisted = the profile does not list the bundle
bundle-file-differs = the bundle's `{ $file }` is missing or differs
step-undo = Undoing the change to profile `{ $profile }`
step-remove = Removing the plugin from profile `{ $profile }`
both = { $first } and { $second }
the-release-address = the release address
update-fetching = Fetching dsh-codex-setup { $release }
update-installing = Installing { $offer }
update-undoing = Taking back { $offer }
usage-idle = note: `{ $command }` has no use for `{ $option }`
usage-command = there is no command `{ $command }`
usage-unknown = unexpected argument `{ $option }`
usage-missing = `{ $option }` is required
usage-value = `{ $option }` needs a value
usage-no-value = `{ $option }` takes no value
usage-twice = `{ $option }` cannot be given twice
usage-conflict = `{ $option }` cannot be used with `{ $other }`
usage-similar = { $cause }; did you mean `{ $similar }`?
label-error = error:
label-hint = hint:
indented = { "  " }{ $line }
next = Next:
ask-replace = Replace { $plugins } in profile `{ $profile }`?
ask-switch-on = The plugin is switched off in profile `{ $profile }`. Switch it on?
would-sign-in = Would sign in to Codex.
signed-in-as = Signed in as { $email }.
signed-in-by-key = Signed in with an API key.
signed-in-idle = Signed in, but Codex is set to a provider that does not use this login.
signed-in = Signed in.
would-sign-out = Would sign out of Codex.
signed-out-everywhere = Signed out, also in every other program that shares this Codex login.
sign-in-by-code =
    On any device, open
    { "  " }{ $url }
    and enter the code
    { "  " }{ $code }
sign-in-at =
    Sign in at
    { "  " }{ $url }
    With no browser on this machine, use `--device-code` instead.
paste-key = Paste the API key and press Enter. It is not shown.
key-unreadable = could not be read as text
key-empty = is empty
key-long = is far longer than an API key
key-odd = holds spaces, quotes or other characters that no API key has
yes-or-no =
    { $value ->
        [true] yes
       *[other] no
    }
column-model = MODEL
column-context = CONTEXT
column-images = IMAGES
column-efforts = EFFORTS (* default)
doctor-profile = Profile `{ $name }`
doctor-sound = No problem found.
doctor-sound-so-far = No problem found. To try your account for real, add `--live`.
doctor-problems =
    { $count ->
        [one] 1 problem
       *[other] { $count } problems
    } found.
doctor-wrote = Wrote { $file }.
default-kind =
    { $default ->
        [model] model
        [preset] preset
       *[other] permission
    }
reset-default =
    { $planned ->
        [true] Would reset
       *[other] Reset
    } the default { $what }, which named `{ $was }`, in { $file }
next-restart = Restart DeepSeek Harness, which is running: quit it, as closing its window is not enough.
next-start = Start DSH, or restart it if it is running.
next-sign-in = Sign in: run `dsh-codex-setup login`, or use the button in DSH.
did-install =
    { $planned ->
        [true] Would install
       *[other] Installed
    } dsh-codex-setup { $version } in profile `{ $profile }`.
did-update =
    { $planned ->
        [true] Would update
       *[other] Updated
    } dsh-codex-setup { $version } in profile `{ $profile }`.
did-replace =
    { $planned ->
        [true] Would replace
       *[other] Replaced
    } dsh-codex-setup { $found } with { $version } in profile `{ $profile }`.
did-repair =
    { $planned ->
        [true] Would repair
       *[other] Repaired
    } dsh-codex-setup { $version } in profile `{ $profile }`.
did-nothing = dsh-codex-setup { $version } is up to date in profile `{ $profile }`.
did-keep = dsh-codex-setup { $found } in profile `{ $profile }` is newer than this { $version }, and stays.
line-dsh = DSH      { $place }
line-profile = Profile  { $place }
line-codex = Codex    { $place }
to-be-fetched = { $codex } (to be fetched)
line-clashes = Cannot go ahead without `--replace`, because of { $names }
line-replaced =
    { $planned ->
        [true] Would remove
       *[other] Removed
    } { $names }
line-carried =
    { $planned ->
        [true] Would carry
       *[other] Carried
    } over the settings { $carried }
line-dropped =
    { $planned ->
        [true] Would leave
       *[other] Left
    } behind the settings { $names }
line-ignored-home = The App does not see this shell's DSH_HOME ({ $ignored }); its home is { $home }.
line-switched-off = The plugin is switched off. To switch it on, run `dsh-codex-setup install --repair --profile { $profile }`.
located =
    { $version ->
        [none] { $path }
       *[other] { $version } at { $path }
    }
next-path-windows = If PowerShell does not find `dsh-codex-setup`, run: { $line }
next-path =
    To have `dsh-codex-setup` in your shell, add this to its start-up file:
    { "    " }{ $line }
policy-placed =
    { $planned ->
        [true] Would place
       *[other] Placed
    } the policy in `{ $path }`.
machine-installed =
    dsh-codex-setup{ $version ->
        [none] { "" }
       *[other] { " " }{ $version }
    } is in `{ $path }` and runs at each logon.
machine-idle = `{ $path }` is there, but nothing runs it at logon.
machine-absent = Not installed machine-wide: there is no `{ $path }`.
policy-invalid = The policy is invalid: { $error }
policy-valid = The policy `{ $path }` is valid.
policy-absent = There is no policy.
packed =
    { $planned ->
        [true] Would pack
       *[other] Packed
    } Codex { $version } for { $platform } into { $path }.
packed-next = On the other machine, run `{ $command }`.
removed =
    { $planned ->
        [true] Would remove
       *[other] Removed
    } the plugin from profile `{ $profile }`.
removed-nothing = The plugin is not installed in profile `{ $profile }`.
removed-nowhere = The plugin is not installed in any profile.
removed-not = It stays in profile `{ $name }` of { $home }.
purged-ours = Deleted our files in { $store }, and left the others there.
purged =
    { $planned ->
        [true] Would delete
       *[other] Deleted
    } { $store }.
purged-not = { $store } is still in use; `dsh-codex-setup remove --all --purge` deletes it.
removed-restart = Restart DSH if it is running.
status-repair = run `dsh-codex-setup install --repair --profile { $profile }`
status-installed = installed
status-off = installed, but switched off
status-damaged = damaged; { $repair }
status-interrupted = being changed, or left half changed; { $repair }
status-removed = no longer in the profile
status-profile = Profile `{ $profile }`: dsh-codex-setup { $version } is { $state }.
line-no-receipt = Receipt  missing or unreadable
line-sidecar = Sidecar  { $place }
status-stray = The receipt { $file } cannot be read; install into its profile again, or delete the file if that profile is gone.
status-absent = Profile `{ $profile }`: not installed.
status-nowhere = Not installed in any profile.
update-test-build = This is a test build: it trusts a throwaway key.
update-none = Everything is up to date.
update-available = Available: { $offer }. To install, run `dsh-codex-setup update`.
update-done = Updated to { $offer }.
update-undone =
    { $planned ->
        [true] Would roll
       *[other] Rolled
    } back the update to { $offer }.
update-stale = The copy at { $copy } could not be replaced and is still { $version }.
update-restart = Restart DSH (profile { $profiles }).
ask-default = Start new DSH sessions on Codex? You then need no DeepSeek key.
ask-sign-in = Codex is not signed in. Sign in with ChatGPT now?
did-default =
    { $on ->
        [true] New sessions { starting } on Codex. `dsh-codex-setup --no-default` undoes that.
       *[other] New sessions { starting } on DSH's own default model.
    }
starting =
    { $planned ->
        [true] would start
       *[other] now start
    }
signed-out-of = Signed out of the account `{ $name }`.
account-would-add = Would sign in to a new account `{ $name }`, and use it.
account-used =
    { $planned ->
        [true] DSH would use
       *[other] DSH now uses
    } the account `{ $name }`. The Codex CLI keeps its own.
account-renamed =
    { $planned ->
        [true] Would rename
       *[other] Renamed
    } the account `{ $name }` to `{ $new_name }`.
account-removed =
    { $planned ->
        [true] Would sign out of and remove
       *[other] Signed out of and removed
    } the account `{ $name }`.
usage-account = `account` takes `list`, `add NAME`, `use NAME`, `rename NAME NEW` or `remove NAME`
account-line =
    { $head }  { $login }{ $shared ->
        [true] { " " }(shared with the Codex CLI)
       *[other] { "" }
    }
account-key = an API key
purge-would-free = Codex, the settings and this command stay in { $store }. `dsh-codex-setup remove --purge` frees those { $megabytes } MB.
next-home = This DSH needs the variable DSH_HOME. Set it to { $home }.
would-copy = Would copy this program to { $path }.
would-publish-windows = Would put the command at { $path }. With the usual store, it would also join your PATH and Installed apps.
would-publish = Would put the command at { $path }. With the usual store, ~/.local/bin would get a link to it.
would-prune = Would delete the versions that were replaced more than 14 days ago.
did-save-proxy =
    { $planned ->
        [true] Would save
       *[other] Saved
    } the proxy for later runs and for Codex. `--proxy none` clears it.
did-clear-proxy =
    { $planned ->
        [true] Would clear
       *[other] Cleared
    } the saved proxy.
did-keep-policy =
    { $planned ->
        [true] Would keep
       *[other] Kept
    } a copy of the policy { $file }, which applies from then on.
line-creates-profile = DSH would create this profile.
line-workspace =
    The profile { $planned ->
        [true] would get
       *[other] now has
    } its own pnpm-workspace.yaml, since a folder above it has one.
line-leaves-registry =
    This program's own bundle { $planned ->
        [true] would take
       *[other] has taken
    } the place of the package from the registry.
line-mode-on =
    Codex mode { $planned ->
        [true] would stay
       *[other] stays
    } on, for every profile.
status-by-name = installed by name
status-pending = installed by name, and is completed at its first use
status-model = Default model: { $model }
status-by-key = an API key
status-by-provider = your own model provider
status-signed-out = not signed in; run `dsh-codex-setup login`
status-days = { $count }-day limit
status-hours = { $count }-hour limit
status-quota =
    { $name }: { $left }% left{ $resets ->
        [none] { "" }
       *[other] , resets { $resets }
    }
status-account = Account, as of { $time }: { $who }
usage-completions = `completions` takes { option-shell }
usage-config = `config` takes `list`, `get KEY`, `set KEY VALUE` or `unset KEY`
config-line =
    { $key } = { $value }{ $origin ->
        [policy] { " " } (fixed by the policy)
        [file] { " " } (set by you)
        [profile] { " " } (set in the profile)
       *[other] { "" }
    }
config-set =
    { $planned ->
        [true] Would set
       *[other] Set
    } `{ $key }`.
config-unset =
    { $planned ->
        [true] Would unset
       *[other] Unset
    } `{ $key }`.
config-default = To reach `dsh headless` and ACP too, run `dsh-codex-setup --default`.
logs-empty = Nothing has been written to { $file } yet.
usage-bad-value =
    `{ $option }` cannot be `{ $value }`{ $choices ->
        [none] { "" }
       *[other] ; it is one of { $choices }
    }
