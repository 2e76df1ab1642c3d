# The findings of `doctor`, and of the health check on the settings page.

fix-mend = mend that, then run this again
check-skipped = not checked
check-grade =
    { $grade ->
        [ok] ok
        [warning] warning
        [problem] problem
       *[skipped] skipped
    }
check-fix = fix: { $fix }
bundle-gone = no longer in the profile
bundle-another = the profile names another bundle than the one installed
bundle-no-tarball = its tarball is gone, which stops every plugin command
bundle-off = switched off
bundle-intact = { $version }, { $count } files intact
codex-gone = the chosen Codex is gone
bundle-unrecorded = in the profile, but the store has no record of it
bundle-absent = not installed
dsh-unusable = no usable DSH
dsh-no-cli = the App's command line is missing
dsh-found =
    { $version ->
        [none] an unknown version
       *[other] { $version }
    } at { $path }
profile-interrupted = a change to it was interrupted
profile-damaged = a file of it is damaged
profile-clash = `{ $plugin }` cannot run beside this plugin
fix-replace = run `dsh-codex-setup --profile { $profile } --replace`
profile-source-gone = no update will work: the source of the plugin `{ $plugin }` is gone
fix-source = put `{ $source }` back, or remove that plugin
profile-unloadable = DSH cannot load it
fix-profile = mend the file or remove the plugin that DSH names
files-damaged =
    { $count ->
        [1] `{ $file }` is missing or changed
       *[other] { $count } files are missing or changed, such as `{ $file }`
    }
fix-repair = run `dsh-codex-setup doctor --fix --profile { $profile }`
network-invalid = its settings are not valid
network-way =
    { $server } with { $proxy ->
        [none] no proxy set
       *[other] the proxy { $proxy }
    }
fix-proxy = check the connection, or set a proxy with `dsh-codex-setup doctor --fix --proxy URL`
network-unreached = cannot reach { $way }
network-gateway = { $way } gives { $status }
network-shell-only = reached { $way }, which the App may not get from this shell
fix-save-proxy = save the proxy with `dsh-codex-setup doctor --fix --proxy URL`
network-reached = reached { $way }
fix-certificate = if your network inspects HTTPS, set CODEX_CA_CERTIFICATE in the `env` setting
codex-dead = it does not start
fix-codex = mend what it names; security software may be blocking it
codex-config = it cannot read its configuration
fix-config = mend `{ $file }`
codex-ours = { $version }, every file has its hash
codex-own = { $version } at { $path }
contained =
    each of { $models } models is offered DSH's tools and nothing else{ $hooks ->
        [0] { "" }
       *[other] ; managed hooks: { $hooks }
    }
hook-origin = { $event }, from { $file }
contained-managed = a managed setting defeats it
contained-not = Codex keeps abilities of its own
contained-unknown = the probe could not finish
sandbox-chosen = the one that Codex's configuration chooses
sandbox-unelevated = the one that needs no administrator
sandbox-state = its state is `{ $status }`
sandbox-works = a command runs in { $kind }
sandbox-fails = no command runs in { $kind }
fix-sandbox = set the sandbox up in Codex itself, or change `windows.sandbox` in its config.toml
login-unconfirmed = the server does not confirm the login
login-none = not signed in
login-key = an API key, which only `--live` tries
login-needless = Codex's provider needs none
login-plan = ChatGPT, plan { $plan }, { $used }% of its quota used
fix-quota = wait for the quota to reset
sidecar-answers = { $version } answers at { $path }
sidecar-mute = `{ $path }` does not answer
models-no-list = no list came
models-listed = { $count }; the default is { $model }
models-none = Codex lists none
fix-models = sign in again, or name a model with the `model` setting
live-works = { $model } called a tool and repeated its result
fix-live = try once more, then another model with the `model` setting
live-failed = a model request failed
live-no-call = { $model } did not call the tool
live-no-echo = { $model } did not repeat the tool's result
with-code = { $summary } ({ $code })
settings-valid = valid
settings-invalid = not valid
step-examine = Checking profile `{ $profile }`
repair-was = was: { $fault }
repair-done = done; restart DSH if it is running
repair-failed = the repair failed
fix-login = run `dsh-codex-setup login`
login-not-allowed = not signed in by the method and to the workspace that the setting `login` names
login-expired = the login has expired or was revoked
fix-spend = the spend limit is reached: ask the workspace's owner to raise it
fix-env-key = add the line `{ $name }=YOUR_KEY` to `{ $file }`
env-key-unset = the provider reads its key from `{ $name }`, which is not set
env-key-shell = the provider's `{ $name }` is set only in this shell, which the App may not see
default-codex = new sessions start on Codex
default-keyless = new sessions start on `{ $provider }`, which lacks its key `{ $name }`
fix-default = run `dsh-codex-setup --default --profile { $profile }` to start them on Codex
default-other = new sessions start on `{ $provider }`
network-stalls = { $way } answers HTTP, but leaves a WebSocket hanging
fix-stall = Codex changes to HTTP after a few seconds; the setting `transport: http` saves that wait
search-not-ours = left to DSH, since this provider or a setting gives Codex no search
search-failed = a web search failed
search-found =
    a search for "{ $query }" found { $count ->
        [one] 1 source
       *[other] { $count } sources
    }
live-lite-shape = one tool call in a response: the backend refused the request shape that allows several
live-full-shape = several tool calls in a response are allowed
codex-awaited = not fetched yet; DSH does that at the first use
bundle-not-loaded = installed by name, and DSH has not loaded it yet
