# One message for each variant of `Error`. Its `.hint` is the advice, wherever the error is shown.
# `$said` quotes another program or the system.

## Advice that several errors share

advice-update = run `dsh-codex-setup update`
advice-doctor = run `dsh-codex-setup doctor`
advice-sign-in = run `dsh-codex-setup login`, or sign in under Settings > Models in DSH
advice-connection = check the connection, or name a proxy with `--proxy URL`
advice-transport = check the connection and the proxy, and try the setting `transport: http`
advice-credentials = the server wants credentials that are missing or expired
advice-address = check the address; a mirror may not have this version yet
advice-wait = try again later
advice-install-app = install the DeepSeek Harness App, or point to it with `--dsh PATH`

## Anywhere

cancelled = cancelled
file = { $said }
    .hint =
        { $fault ->
            [disk-full] the disk is full: free some space and try again
            [encoding] save the file with the encoding UTF-8
           *[other] { "" }
        }
not-deleted = { $cause }
    .hint = close DSH and try again
not-started = could not start `{ $program }`: { $said }
    .hint = security software, or a disk that forbids programs, may be blocking it
internal = internal error: { $said }
bad-seconds = `{ $variable }` must be a number of seconds, not `{ $value }`

## The command line

bad-usage = { $cause }
    .hint = run `dsh-codex-setup --help`
update-takes-no-profile = `update` changes every profile, so it does not take `{ $option }`
    .hint = leave that option out
no-dry-window = the window has no dry run
    .hint = run `dsh-codex-setup install --dry-run`
no-window = there is a window only on Windows and macOS
    .hint = run `dsh-codex-setup install`
logon-as-system = `logon` never runs as root or SYSTEM
    .hint = let the system start it as each user; see docs/fleet.md
bad-api-key = standard input { $cause }
    .hint = give the key alone

## The store

no-data-folder = this user has no local data folder
    .hint = set `DSH_CODEX_HOME` to a folder of your own
foreign-store = `{ $folder }` holds other files, such as `{ $example }`
    .hint = set `DSH_CODEX_HOME` to a new or empty folder
store-locked = another run holds the lock `{ $lock }`
    .hint = let it finish, or set `DSH_CODEX_LOCK_TIMEOUT` to the seconds to wait
newer-store = a newer release has installed into this store
    .hint = run the installed `dsh-codex-setup` instead of this copy
path-not-unicode = a path of this install is not valid Unicode
    .hint = use folders whose names are UTF-8
bad-signature = the signature is not valid: { $said }
    .hint = download the installer again
copy-blocked = macOS does not run `{ $copy }`
    .hint = ask an administrator to allow it, or to install the pkg

## Settings and policy

settings-not-json = `{ $file }` is not a JSON object: { $said }
    .hint = correct the file, or delete it to go back to the defaults
settings-too-new = `{ $file }` has format { $format }; this release reads 1
    .hint = { advice-update }
settings-format-odd = `{ $file }` has format { $format }; this release reads 1
    .hint = remove the key `format`
bad-setting = bad setting `{ $key }` in { $origin }: { $cause }
    .hint = correct or remove that setting
row-not-mapping = the `config` of row `dsh-codex` is not a mapping
    .hint = { bad-setting.hint }
no-such-command = bad setting `command`: found no program `{ $command }`
    .hint = give the full path of Codex, or remove the setting to use the pinned one
policy-unreadable = could not read the policy `{ $file }`: { $cause }
policy-too-large = could not read the policy `{ $file }`: it is larger than 1 MB
policy-encoding = could not read the policy `{ $file }`: its encoding is not UTF-8, nor UTF-16 with a byte order mark
    .hint = save the file with the encoding UTF-8
policy-not-toml = the policy `{ $file }` is not TOML at line { $line }: { $said }
    .hint = put text in straight quotes, and a Windows path in single ones
bad-policy-key = bad key `{ $key }` in the policy `{ $file }`: { $cause }
    .hint = correct or remove that key
bad-machine-policy = { $cause }
    .hint = an administrator must { $remedy }
policy-unprotected = the policy `{ $file }` is refused, because `{ $open }` can be changed by someone who is not an administrator
    .hint = an administrator must run { $commands }
no-policy-given = no policy was given
    .hint = pass `--from FILE`, or keys such as `update.mode=off`
pair-without-value = an argument has no `=`
    .hint = write KEY=VALUE, as in `update.mode=off`
key-inside-value = `{ $name }` in `{ $key }` is not a table
    .hint = { pair-without-value.hint }
policy-not-placed = { $cause }
    .hint = run this as root, or as an administrator

## The network

bad-address = { $what } is not an HTTP address
    .hint = write it in full, as in `https://mirror.example/path/`
bad-proxy = the proxy is not an HTTP or SOCKS address
    .hint = write it as in `http://proxy.example:8080` or `socks5h://127.0.0.1:1080`
bad-certificate-file = `{ $file }` is not a PEM file
bad-registry-token = the registry's token in your npm settings holds a control character
bad-hash = `{ $given }` is not a SHA-512 hash
    .hint = give `sha512-` followed by base64, as npm prints it, or 128 hex digits
no-https = could not set up HTTPS: { $said }
unreachable = could not download { $way }: { $said }
    .hint = { advice-connection }
stalled = could not download { $way }: no data came for { $seconds } s
    .hint = { advice-connection }
untrusted = could not download { $way }: { $said }
    .hint = if your network inspects HTTPS, add its certificate to the system's trust store
refused = { $address } answered { $status } { $reason }
    .hint =
        { $status ->
            [401] { advice-credentials }
            [403] { advice-credentials }
            [404] { advice-address }
            [410] { advice-address }
            [407] give the proxy as `--proxy http://USER:PASSWORD@HOST:PORT`
           *[other] { "" }
        }
busy = { $address } answered { $status } { $reason }
    .hint = { advice-wait }
download-too-large = { $address } is larger than the { $limit } bytes allowed
download-changed = the hash of { $address } does not match: expected { $expected }, found { $found }
    .hint = a mirror, proxy or sign-in page changed the file: try another source

## DSH

no-home = this user has no home folder
    .hint = pass `--dsh-home DIR`
bad-profile-name = `{ $name }` is not a profile's name
    .hint = a profile has a plain name, such as `desktop` or `web`
no-app = found no DeepSeek Harness App; looked in { $looked }{ $unrelated }
    .hint = { advice-install-app }; for a standalone `dsh`, use `--profile web`
no-dsh = found no `dsh` command and no App; looked in { $looked }{ $unrelated }
    .hint = if you start DSH with npx, run `npx @deepseek-ai/dsh --version` once. If it is in a Python environment, activate that. Otherwise install DeepSeek Harness, or point to it with `--dsh PATH`
unrelated-app = `{ $path }` is the community's "DSH Desktop", another product that is not supported
    .hint = { advice-install-app }
dsh-missing = `{ $path }` does not exist
    .hint = give `--dsh` the App's folder, or the `dsh` executable
not-dsh = `{ $path }` is neither the DeepSeek Harness App nor a `dsh` command
    .hint = { dsh-missing.hint }
desktop-needs-app = `{ $path }` is a standalone `dsh`, and only the App may change profile `desktop`
    .hint = give `--dsh` the App's folder, or use `--profile web`
app-version-unknown = could not read the version of the App at `{ $app }`
    .hint = install DeepSeek Harness again
app-too-old = DeepSeek Harness { $version } at `{ $app }` is too old: plugins need { $oldest } or later
    .hint = update DeepSeek Harness, then run this again
app-unreadable = could not read `{ $archive }`: { $said }
    .hint = { app-version-unknown.hint }
no-host-cli = `{ $archive }` holds no host CLI
    .hint = run `dsh-codex-setup update`, or install DeepSeek Harness again
dsh-not-started = { $cause }
    .hint = check that DSH itself starts
manifest-damaged = `{ $file }` is damaged: { $cause }
    .hint = DSH cannot start this profile either; mend the file, then run this again
not-yaml = `{ $file }` is not valid YAML: { $said }
    .hint = mend the file, then run this again
yaml-not-editable = could not edit `{ $file }` safely
    .hint = take the default that names Codex out of it, then run this again
dsh-is-writing = DSH is still changing `{ $file }`
    .hint = let DSH finish what it is installing, then run this again
changed-meanwhile = `{ $file }` was changed meanwhile
    .hint = run this again
plugin-command-failed = DSH's plugin command failed in `{ $folder }`: { $said }
    .hint = run this again with `--verbose` to see all that it printed
plugin-command-stuck = DSH's plugin command did not finish in { $seconds } s
    .hint = run this again with `--verbose` to see where it stops
no-package-manager = DSH could not start its package manager: { $said }
    .hint = a standalone `dsh` needs `node` and `pnpm` on PATH: `npm install -g pnpm`
plugin-source-gone = pnpm cannot change profile `{ $profile }`: the plugin `{ $plugin }` came from `{ $origin }`, which is gone
    .hint = put that file back, or remove `{ $plugin }` in DSH
pnpm-needs-registry = pnpm needs the registry for another plugin in the profile: { $said }
    .hint = connect to the network, then run this again
release-age-unchecked = pnpm would also install `{ $package }` without its check on the age of releases
    .hint = install or remove that plugin in DSH first, then run this again
profile-not-made = { $cause }
    .hint = open DeepSeek Harness once, then run this again
bundle-not-in-place = DSH's plugin command ended well, but { $fault }
    .hint = { plugin-command-failed.hint }

## Codex's package

bad-platform = `{ $given }` is not a platform of Codex
    .hint = use one of { $known }
bad-codex-version = `{ $given }` is not a Codex version
    .hint = give all three numbers, as in { $example }
unpinned = Codex { $version } is not pinned for { $platform }
    .hint = use one of { $known }, or add `--codex-sha512` with the hash that `npm view @openai/codex@{ $version }-{ $platform } dist.integrity` prints
pinned-otherwise = Codex { $version } for { $platform } is pinned to another hash
    .hint = leave the hash out: a pinned version needs none
hash-without-version = `--codex-sha512` needs the version that it is for
    .hint = add `--codex-version VERSION`
no-codex-at = there is no Codex executable at `{ $path }`
    .hint = give `--codex` another path, or use `--codex-version default`
no-registry = no npm registry is set, and there is no DSH to ask for one
    .hint = add `--registry URL`
not-unpacked = could not unpack Codex's package: { $cause }
wrong-codex-in-package = the package of Codex { $pinned } holds Codex { $found }
does-not-run = `{ $program }` does not start: { $said }
    .hint = { not-started.hint }
prints-no-version = `{ $program }` printed no version: { $said }
kit-is-folder = `{ $path }` is a folder
    .hint = name the kit's file, as in `-o kit.zip`
kit-unusable = `{ $kit }` is not a usable offline kit: { $cause }
    .hint = copy the kit again, or make a new one with `dsh-codex-setup pack`
kit-changed = the hash of Codex in `{ $kit }` does not match: expected { $expected }, found { $found }
    .hint = { kit-unusable.hint }
kit-of-other-version = `{ $kit }` holds Codex { $held } for { $platform }; { $needed } for { $platform } is needed
    .hint = add `--codex-version { $held }` to use it
kit-for-other-machine = `{ $kit }` holds { $held }; { $needed } for { $platform } is needed
    .hint = make one with `dsh-codex-setup pack --target { $platform } -o kit.zip`

## A running Codex

codex-not-started = could not start Codex: { $cause }
    .hint = { advice-doctor }
codex-exited =
    Codex stopped unexpectedly{ $said ->
        [none] { "" }
       *[other] : { $said }
    }
    .hint = { advice-doctor }
codex-timed-out = Codex did not answer `{ $request }` in time
    .hint = { advice-doctor }
codex-refused = Codex refused the request: { $said }
    .hint = { advice-doctor }
codex-unreadable = Codex's `{ $method }` is not in the shape that this release knows: { $said }
    .hint = run `dsh-codex-setup update`, or use the tested Codex with `--codex-version default`
codex-overflow = Codex sent more than { $mebibytes } MiB at once
signed-out = Codex is not signed in
    .hint = { advice-sign-in }
account-refused = { $said }
    .hint = if the network is sound, run `dsh-codex-setup login`
sign-in-unreachable = could not sign in: { $said }
    .hint = { advice-connection }
sign-in-failed = could not sign in: { $said }
    .hint = try again; `dsh-codex-setup login --help` lists the other ways to sign in
uncontained = this Codex is refused: in the containment probe it { $what }
    .hint = run `dsh-codex-setup --codex-version default`, and remove any `command` setting
probe-unfinished = { $cause }
    .hint = let Codex connect to 127.0.0.1, or use the tested one with `--codex-version default`
managed = Codex's managed configuration sets `{ $setting }` so that this provider cannot run safely
    .hint = ask your administrator to change it, or choose another provider

## A turn

turn =
    { $trouble ->
        [account-check] Codex could not check the account ({ $said })
        [no-endpoint] the provider does not serve the Responses API at its address ({ $said })
       *[other] { $said }
    }
    .hint =
        { $trouble ->
            [bad-credential] { advice-sign-in }
            [quota] wait for the quota to reset, or choose another provider
            [codex-too-old] run `dsh-codex-setup update`, or choose another model
            [account-check] check the connection and the proxy; if they are sound, try again later
            [no-endpoint] check `base_url` in Codex's `config.toml`, which usually ends in `/v1`, or use a gateway that has `/responses`
            [summary-refused] send the message again; this model is no longer asked for summaries
            [no-such-model] choose another model
            [rate-limit] { advice-wait }
            [server] { advice-wait }
            [transport] { advice-transport }
            [timeout] { advice-transport }
           *[other] { "" }
        }
silence = Codex sent nothing for { $milliseconds } ms (`timeoutMs`)
    .hint = { advice-transport }
empty-response = the model sent an empty response
turn-interrupted = Codex interrupted the turn
result-not-asked-for = Codex did not ask for a tool's result
sidecar-restarted = the sidecar was restarted
failed-after-acting = { $cause }
    .hint = Codex had already acted, so the step was not repeated: send a message to go on
breach = the turn was stopped because Codex { $what }, and only DSH's tools are allowed
    .hint = { advice-doctor }
allow-rules = the allow rules in { $files } let Codex run commands outside this session's sandbox, and that is not approved
    .hint = allow it if you are asked, remove those rules, or use the provider "Codex"
relay-off = Codex (native) is turned off by `relay.enabled`
    .hint = choose another provider
session-folder-gone = the session's folder `{ $folder }` does not exist

## The sidecar's protocol

other-protocol = the plugin speaks protocol { $theirs } and its sidecar { $ours }
    .hint = restart DSH
hello-missing = the first request must be `hello`
unknown-method = the sidecar has no method `{ $method }`
malformed-request = the plugin sent a malformed request: { $said }
request-too-large = the request is larger than { $mebibytes } MiB
not-for-the-page = `{ $key }` cannot be changed from the page
locked-by-policy = `{ $key }` is fixed by your administrator's policy
bypass-only-in-file = `{ $key }` can be set to bypass the sandbox only in a file
sidecar-silent = the sidecar gave no answer
    .hint = allow that file in your security software, then run `dsh-codex-setup`

## Installing and removing

not-installed = the plugin is not installed
    .hint = run `dsh-codex-setup` first; it also fetches Codex
acting-for-another = { $account } must not change `{ $profile }` for its user
    .hint = run this as the user of DSH, without `sudo`; to set up every user, deploy the MSI or the pkg
clash = profile `{ $profile }` has { $plugins }, which cannot run beside this plugin
    .hint = add `--replace` to swap it out; its settings and sessions carry over
journal-unreadable = this release cannot read `{ $file }`
    .hint = delete that file, then run `dsh-codex-setup install --repair`
not-undone = { $cause }; the next run will undo the change, as this one could not: { $second }
purge-unsafe = `{ $receipt }` cannot be read, so its profile may need the store
    .hint = remove the plugin from that profile, or delete the file if the profile is gone

## Updating

updates-off = the policy turns updates off
    .hint = ask your administrator
no-update-key = this build has no update key, so it cannot verify a release
    .hint = install a newer version the way you installed this one
no-release-address = this build has no release address
    .hint = set `DSH_CODEX_UPDATE_URL` to the folder that holds `update.json`
update-state-damaged = `{ $file }` is damaged, or comes from a newer release
    .hint = delete it; the last update then cannot be rolled back
not-a-manifest = { manifest-refused }: it is not a signed manifest
    .hint = a proxy or sign-in page may have answered instead
manifest-too-new = { manifest-refused }: it has a format that this release does not know
    .hint = download the newest release and run it once
manifest-unsigned = { manifest-refused }: it has no valid signature by a key that this copy trusts
    .hint = check the release address; do not install files from it by hand
manifest-expired = { manifest-refused }: it expired at { $time }
    .hint = the mirror may be out of date; also check this computer's clock
manifest-replayed = { manifest-refused }: it is older than one seen before
    .hint = { manifest-expired.hint }
release-older = the release on offer, { $release }, is older than your { $ours }
    .hint = the mirror may be out of date
no-build = release { $release } has no build for { $platform }
release-mislabelled = release { $release } is refused: it is really version { $found }
release-does-not-run = release { $release } is refused: { $cause }
release-is-administered = { $release } is out, but only an administrator replaces a machine-wide copy
    .hint = ask your administrator to deploy it
nothing-to-update = no profile has the plugin
    .hint = run `dsh-codex-setup` to install it, then update
nothing-to-roll-back = there is no update to roll back
    .hint = to go to any earlier release, run it with `install --allow-downgrade`
not-switched = could not switch profile `{ $profile }`: { $cause }
pin-refused = Codex stays at { $stays }: { $cause }
    .hint = a later release may support that version
pin-unproven = Codex stays at { $stays }: { $cause }
    .hint = the next update tries that version again
ended-without-word = `{ $program }` ended without saying why
    .hint = run the command again
of-another-release = { $message }
    .hint =
        { $advice ->
            [none] { "" }
           *[other] { $advice }
        }

## Parts of those messages

manifest-refused = the release's manifest is refused
way-through-proxy = { $address } through { $proxy }
unknown-key = there is no such key; the known ones are { $choices }
missing-key = it lacks { $choices }
expected-choice = expected one of { $choices }
expected-flag = expected `true` or `false`
expected-text = expected text
expected-list = expected a list
expected-number = expected a number
expected-count = expected a whole number from 0 to 4294967295
expected-positive = expected a whole number from 1 to 4294967295
expected-mapping = expected a mapping
origin-row = the `config` of row `dsh-codex`
origin-file = `{ $file }`
origin-policy = the policy
origin-all = the combined settings
origin-change = what you entered
expected-provider = expected an id of letters, digits, `-` and `_`, other than `codex-relay`
expected-preset = expected an id of small letters, digits and `-`
expected-features = expected names of letters, digits, `-` and `_`
expected-models = expected at least one model, each with an `id` of its own
expected-backoff = expected `initialDelayMs` from 1 to `maxDelayMs`, and `jitterRatio` from 0 to 1
expected-format = expected 1
expected-profiles = expected the names of one or more profiles
expected-version = expected a version with three numbers
expected-version-too = expected `codexVersion` beside it
expected-hash = expected a SHA-512
expected-path = expected a path; put a Windows path in single quotes
expected-top-proxy = expected `proxy` at the top instead
expected-update-mode = expected `update.mode` instead
origin-policy-file = the policy `{ $file }`
expected-address = expected an HTTP or HTTPS address
remedy-policy = correct the file and let every user read it
cause-and-hint = { $cause }. { $hint }.
breach-action = began its own action `{ $kind }`
breach-hook = started a hook
breach-mcp = started an MCP server
breach-tool = offered the model its own tool `{ $tool }`
breach-call = made its own call `{ $kind }`
no-catalog = it gave no model catalog. { $said }
breach-program = started the `{ $key }` program of its configuration
probe-unasked = it never asked the probe's model
probe-no-events = it reports no raw events
probe-failed = its containment probe failed: { $why }
breach-offer = offered `{ $model }` its own tool `{ $tool }`
breach-hidden = hid DSH's tools from `{ $model }`
kit-not-zip = { $said }
kit-holds = Codex { $version } for { $platform }
kit-holds-none = no Codex
the-registry = the registry
tar-too-large = it holds more than { $entries } files or { $bytes } bytes
tar-unsafe = the name { $name } is not safe
tar-not-plain = { $name } is not a plain file
tar-cut = { $name } is cut short
not-json = { $said }
not-object = `{ $key }` must be an object
bundles-not-list = `dsh.profile.bundles` must be a list
next-sentence = . { $sentence }
places-windows = the registry, the top folders of every drive
places-macos = Spotlight's index
expected-window = expected `default`, `max`, or a number of tokens from { $least }

## Search, images and accounts

web-socket-stalled = the WebSocket to the model was not answered, so HTTP is used for now
    .hint = { advice-transport }
search-not-offered = Codex cannot search the web with this provider or these settings
images-not-offered = Codex cannot generate images with this login or these settings
    .hint = images need a paid ChatGPT plan
tool-not-used = Codex's model answered without doing it: { $said }
accounts-damaged = the list of accounts in `{ $file }` is damaged
    .hint = restore that file, or delete it and add the accounts again
no-such-account = there is no account `{ $name }`; the accounts are { $known }
    .hint = choose one with `dsh-codex-setup account use NAME`, or in the Codex settings in DSH
bad-account-name = an account's name is one line of 1 to { $longest } characters, and does not begin with `-`
account-exists = there is already an account `{ $name }`
    .hint = choose another name
account-in-use = the account `{ $name }` is in use
    .hint = switch to another account first
account-is-shared = that account is the Codex CLI's own, and cannot be removed
    .hint = sign out of it instead
breach-file = read a local file on a thread that may only draw
codex-being-fetched = Codex is still being downloaded
    .hint = it is ready in a moment; the plugin's page shows the progress
codex-not-fetched = Codex could not be downloaded: { $cause }
    .hint = try again. To use a mirror, first put `registry=ADDRESS` into `.npmrc` in your home folder; for a proxy, put `https-proxy=ADDRESS` there
profile-filled-otherwise = by `{ $file }`, another version of pnpm installed the plugins of this profile, or did so in another place: { $said }
    .hint = install them again with `dsh plugin --profile { $profile } install --force`, then repeat this command
places-standalone = the cache of `npx`, and Python's folders for this user
no-app-for-linux = the profile `desktop` belongs to the DeepSeek Harness App, which was not found; it is made for macOS and Windows
    .hint = use `--profile web`, or point to the App with `--dsh PATH`
no-such-profile = DSH has no profile `{ $name }` in `{ $home }`
    .hint = choose one of { $known }, or make it first with `dsh plugin --profile { $name } install`
kit-missing = there is no offline kit at `{ $path }`
    .hint = check the path; `dsh-codex-setup pack` makes a kit
